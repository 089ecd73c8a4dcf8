"""Set up a private environment in .venv if need be, then run the app, the tests or the build.

It needs only Python 3.14 or later and pip.
"""

import argparse
import os
import sys
from pathlib import Path

if sys.version_info < (3, 14):  # noqa: UP036
    sys.exit(f"PPR Workbench needs Python 3.14 or later, and this is {sys.version.split()[0]}.")

from environments import ROOT, Environment, lowest_versions, pinned_versions, run
from system_packages import DISPLAY, LIBRARIES, provide, tools

PINNED = Environment(ROOT / ".venv", pinned_versions())
PLATFORMS = ("linux", "win32", "darwin")
MOST_WORKERS = 4  # each one compiles the kernels for itself, so more gain little


def app(arguments: list[str]) -> None:
    """open the window"""
    provide(LIBRARIES + DISPLAY)
    PINNED.install("")
    run(PINNED.program("python"), ROOT / "main.py", *arguments, folder=Path.cwd())


def test(arguments: list[str]) -> None:
    """run ruff, import-linter, mypy and pytest"""
    provide(LIBRARIES)
    PINNED.install("[test]")
    run(PINNED.program("ruff"), "check")
    run(PINNED.program("ruff"), "format", "--check")
    run(PINNED.program("lint-imports"))
    _mypy(sys.platform)
    _pytest(PINNED, ["-m", "not long", *arguments])


def long(arguments: list[str]) -> None:
    """run the tests that take seconds each: whole journeys, and large files"""
    provide(LIBRARIES)
    PINNED.install("[test]")
    _pytest(PINNED, ["-m", "long", *arguments])


def types(arguments: list[str]) -> None:
    """run mypy for Linux, Windows and macOS"""
    PINNED.install("[test]")
    for platform in PLATFORMS:
        _mypy(platform, *arguments)


def oldest(arguments: list[str]) -> None:
    """run pytest with every dependency at its lower bound"""
    _test_with("oldest", lowest_versions(), arguments)


def newest(arguments: list[str]) -> None:
    """run pytest with the newest packages that this Python can have"""
    _test_with(f"newest-{sys.version_info.major}.{sys.version_info.minor}", "", arguments)


def build(arguments: list[str]) -> None:
    """make dist/ppr-workbench and its archive"""
    provide(LIBRARIES + DISPLAY + tools(strip="binutils"))
    PINNED.install("[build]")
    run(PINNED.program("python"), ROOT / "packaging" / "build.py", *arguments)


def smoke(arguments: list[str]) -> None:
    """test what is shipped: the built app and the wheel"""
    provide(LIBRARIES + DISPLAY + tools(Xvfb="xvfb", git="git"))
    PINNED.install("[test]")
    run(PINNED.program("pytest"), "-q", "tests/shipped", *arguments)


def _mypy(platform: str, *arguments: str) -> None:
    run(PINNED.program("mypy"), "--platform", platform, "--cache-dir", f".mypy_cache/{platform}", *arguments)


def _pytest(environment: Environment, arguments: list[str]) -> None:
    workers = min(os.cpu_count() or 1, MOST_WORKERS)
    run(environment.program("pytest"), "-q", "-n", str(workers), "--dist", "loadfile", *arguments)


def _test_with(name: str, versions: str, arguments: list[str]) -> None:
    environment = Environment(ROOT / f".venv-{name}", versions)
    provide(LIBRARIES)
    environment.install("[test]")
    # Two versions of numba would keep replacing each other's compiled code beside the source.
    os.environ["NUMBA_CACHE_DIR"] = str(environment.folder / "kernels")
    _pytest(environment, arguments)


def main() -> None:
    commands = {command.__name__: command for command in (app, test, long, types, oldest, newest, build, smoke)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("command", choices=commands, help="; ".join(f"{k}: {v.__doc__}" for k, v in commands.items()))
    parser.add_argument("arguments", nargs=argparse.REMAINDER, help="passed on to the window, pytest or the build")
    options = parser.parse_args()
    commands[options.command](options.arguments)


if __name__ == "__main__":
    main()
