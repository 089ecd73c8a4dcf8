"""Putting a plugin's exception into words."""

from pathlib import Path
from traceback import walk_tb

from ppr.errors import PPRError


def describe_fault(error: BaseException, module: str) -> str:
    """What went wrong, with the last line of `module` that ran."""
    if isinstance(error, PPRError):
        return str(error)
    text = f"{type(error).__name__}: {error}".strip().removesuffix(":")
    if isinstance(error, SystemExit):
        text = f"it tried to exit the program ({text})"
    elif (isinstance(error, ValueError) and "read-only" in text) or "readonly array" in text:
        text = "it tried to alter its inputs, which are read-only; work on a copy"
    for frame, line in reversed(list(walk_tb(error.__traceback__))):
        if frame.f_globals.get("__name__") == module:
            return f"{text} ({Path(frame.f_code.co_filename).name}, line {line})"
    return text
