"""Writing a file so that a failure never harms the one it replaces."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from ppr.errors import InputError


@contextmanager
def replacing(path: str | Path) -> Iterator[BinaryIO]:
    """A stream whose bytes take the place of `path` once they are all on disk. Until then `path` is untouched."""
    target = Path(os.path.realpath(path))
    draft = target.parent / f".{target.name[:40]}.{secrets.token_hex(4)}.part"
    try:
        if target.exists() and not (target.is_file() and os.access(target, os.W_OK)):
            raise OSError("it is read-only" if target.is_file() else "it is not a file")
        with draft.open("xb") as stream:
            if target.exists():
                with suppress(OSError):  # some file systems have no modes
                    shutil.copymode(target, draft)
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        draft.replace(target)
    except OSError as error:
        raise InputError(f"Could not save '{path}': {error.strerror or error}. Nothing was changed.") from error
    finally:
        with suppress(OSError):
            draft.unlink()
