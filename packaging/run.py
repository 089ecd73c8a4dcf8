"""Set up a private environment in .venv if need be, then run the app, the tests or the build.

It needs only Python 3.11 or later and pip.
"""

import argparse
import os
import subprocess
import sys
import venv
from hashlib import sha256
from pathlib import Path

from system_packages import DISPLAY, QT, Need, provide, tools

ROOT = Path(__file__).resolve().parents[1]
VENV = ROOT / ".venv"
BIN = VENV / ("Scripts" if os.name == "nt" else "bin")
PYTHON = BIN / "python.exe" if os.name == "nt" else BIN / "python"
PINS = ROOT / "packaging" / "constraints.txt"


def app(arguments: list[str]) -> None:
    """open the window"""
    set_up("", QT + DISPLAY)
    run(PYTHON, ROOT / "main.py", *arguments, folder=Path.cwd())


def test(arguments: list[str]) -> None:
    """run ruff, import-linter, mypy and pytest"""
    set_up("[test]", QT)
    run(BIN / "ruff", "check")
    run(BIN / "ruff", "format", "--check")
    run(BIN / "lint-imports")
    run(BIN / "mypy")
    run(BIN / "pytest", "-q", "-n", str(min(os.cpu_count() or 1, 4)), "--dist", "loadfile", *arguments)


def build(arguments: list[str]) -> None:
    """make dist/ppr-workbench and its archive"""
    set_up("[build]", QT + DISPLAY + tools(strip="binutils"))
    run(PYTHON, ROOT / "packaging" / "build.py", *arguments)


def smoke(arguments: list[str]) -> None:
    """test what is shipped: the built app and the wheel"""
    set_up("[test]", QT + DISPLAY + tools(Xvfb="xvfb", git="git"))
    run(BIN / "pytest", "-q", "tests/shipped", *arguments)


def set_up(extras: str, needs: list[Need]) -> None:
    """Install what is missing. A stamp makes this free until the requirements change or the folder moves."""
    provide(needs)
    wanted = PINS.read_bytes() + (ROOT / "pyproject.toml").read_bytes() + bytes(ROOT) + extras.encode()
    stamp = VENV / f"installed-{sha256(wanted).hexdigest()[:16]}"
    if stamp.exists() and PYTHON.exists():
        return
    print(f"Installing into {VENV}. This happens once, and takes a minute or two.", flush=True)
    if not PYTHON.exists():
        # The outer pip does the installing, because Debian's Python cannot put pip into a new environment.
        venv.create(VENV, clear=True, symlinks=os.name != "nt")
    pip = [sys.executable, "-m", "pip", "--python", str(PYTHON), "install", "--quiet", "--disable-pip-version-check"]
    run(*pip, "--constraint", PINS.relative_to(ROOT), "pip", "--editable", f".{extras}")
    stamp.touch()


def run(*command: str | Path, folder: Path = ROOT) -> None:
    if status := subprocess.call(command, cwd=folder):
        sys.exit(status)


def main() -> None:
    commands = {command.__name__: command for command in (app, test, build, smoke)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("command", choices=commands, help="; ".join(f"{k}: {v.__doc__}" for k, v in commands.items()))
    parser.add_argument("arguments", nargs=argparse.REMAINDER, help="passed on to the window, pytest or the build")
    options = parser.parse_args()
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit(f"PPR Workbench needs Python 3.11 or later, and this is {sys.version.split()[0]}.")
    commands[options.command](options.arguments)


if __name__ == "__main__":
    main()
