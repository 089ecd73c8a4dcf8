"""Running one of our modules in a second process, in the frozen app too."""

import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager

PROGRAMS = ("ppr.data.read.readstat", "ppr.workflows.warmup")  # the only modules that the frozen app will run
FLAGS = ["-P", "-m"]  # -P keeps the working folder off the module path


@contextmanager
def running(program: str, *arguments: str) -> Iterator[subprocess.Popen[bytes]]:
    """The process, with its output piped. It is ended on leaving the block."""
    command, nothing = [sys.executable, *FLAGS, program, *arguments], subprocess.DEVNULL
    with subprocess.Popen(command, stdin=nothing, stdout=subprocess.PIPE, stderr=nothing) as child:
        try:
            yield child
        finally:
            child.kill()
