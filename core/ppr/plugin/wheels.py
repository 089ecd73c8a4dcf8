"""Plugin wheels. Each is read once and imported from an unpacked copy, because Windows locks a file that is open."""

import secrets
import shutil
import sys
import zipfile
from hashlib import sha256
from importlib import invalidate_caches
from importlib.metadata import PathDistribution
from io import BytesIO
from pathlib import Path

from ppr.folders import user_folder


def wheel_entry_points(wheel: bytes) -> list[tuple[str, str]]:
    """The package's name and the module, for each entry point in the group `ppr`. A damaged wheel has none."""
    try:
        folders = zipfile.Path(BytesIO(wheel)).iterdir()
        packages = [PathDistribution(folder) for folder in folders if folder.name.endswith(".dist-info")]
        return [(each.name, point.value) for each in packages for point in each.entry_points.select(group="ppr")]
    except Exception:  # a damaged archive can raise nearly anything
        return []


def put_on_path(name: str, wheel: bytes) -> None:
    """Make this wheel the one that its package is imported from, in place of any other version."""
    project = name.partition("-")[0]
    others = [place for place in sys.path if not Path(place).match(f"{project}-*.whl")]
    sys.path[:] = [*others, str(_unpacked(name, wheel))]
    invalidate_caches()


def _unpacked(name: str, wheel: bytes) -> Path:
    """A folder with the wheel's own name. It appears whole or not at all, since two programs may start at once."""
    folder = user_folder("cache") / "wheels" / sha256(wheel).hexdigest()[:16] / name
    if not folder.exists():
        draft = folder.with_name(secrets.token_hex(4))
        try:
            zipfile.ZipFile(BytesIO(wheel)).extractall(draft)
            draft.rename(folder)
        except OSError:
            if not folder.exists():
                raise
        finally:
            shutil.rmtree(draft, ignore_errors=True)
    return folder
