"""The private environments that run.py works in, and the versions that each one gets."""

import os
import re
import subprocess
import sys
import tomllib
import venv
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PROJECT = ROOT / "pyproject.toml"
_BOUNDED = re.compile(r"(?P<name>[\w.-]+)(\[.*\])?[>=]=(?P<version>[\w.]+)")


def pinned_versions() -> str:
    return (ROOT / "packaging" / "constraints.txt").read_text("utf-8")


def lowest_versions() -> str:
    """Each dependency held at its lower bound, so that the bounds are written once and all of them are tested."""
    project = tomllib.loads(PROJECT.read_text("utf-8"))["project"]
    extras = [requirement for extra in project["optional-dependencies"].values() for requirement in extra]
    lines = []
    for requirement in project["dependencies"] + extras:
        if not (bounded := _BOUNDED.match(requirement)):
            sys.exit(f"{requirement} needs a lower bound in pyproject.toml.")
        lines.append(f"{bounded['name']}=={bounded['version']}\n")
    return "".join(lines)


@dataclass(frozen=True)
class Environment:
    folder: Path
    versions: str  # pip constraints. With none, each package is brought up to its newest release.

    def program(self, name: str) -> Path:
        return self.folder / "Scripts" / f"{name}.exe" if os.name == "nt" else self.folder / "bin" / name

    def install(self, extras: str) -> None:
        """Install what is missing. A stamp makes this free until the requirements change or the folder moves."""
        python = self.program("python")
        wanted = self.versions.encode() + PROJECT.read_bytes() + bytes(ROOT) + extras.encode()
        stamp = self.folder / f"installed-{sha256(wanted).hexdigest()[:16]}"
        made_by = self.folder / f"python-{sys.version_info.major}.{sys.version_info.minor}"
        usable = python.exists() and made_by.exists()
        if self.versions and stamp.exists() and usable:
            return
        print(f"Installing into {self.folder}. This takes a minute or two.", flush=True)
        if not usable:
            venv.create(self.folder, clear=True, symlinks=os.name != "nt")
            made_by.touch()
        constraints = self.folder / "constraints.txt"
        constraints.write_text(self.versions, "utf-8")
        # A relative path, because pip splits this one at spaces.
        choice = ["--constraint", str(constraints.relative_to(ROOT))]
        if not self.versions:
            choice = ["--upgrade", "--upgrade-strategy", "eager"]
        # The outer pip does the installing, because Debian's Python cannot put pip into a new environment.
        pip = [sys.executable, "-m", "pip", "--python", str(python), "--quiet", "--disable-pip-version-check"]
        run(*pip, "install", *choice, "pip", "--editable", f".{extras}")
        stamp.touch()


def run(*command: str | Path, folder: Path = ROOT) -> None:
    if status := subprocess.call(command, cwd=folder):
        sys.exit(status)
