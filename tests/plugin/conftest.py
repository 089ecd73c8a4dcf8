import sys
from pathlib import Path

import pytest

SMOOTHER = """\
from dataclasses import dataclass
import numpy as np
from ppr.plugin import *

@dataclass(frozen=True)
class Mine:
    name = {name!r}
    shrink: float = 1.0

    def smooth(self, z, y, w):
        {body}

@hookimpl
def ppr_smoothers():
    return [Mine]
"""


@pytest.fixture(scope="session")
def examples():
    return Path(__file__).parents[2] / "plugins" / "examples"


@pytest.fixture
def drop(ppr_home, monkeypatch):
    """Writes a drop-in: the given text, or else a smoother with the given body."""
    monkeypatch.setattr(sys, "path", list(sys.path))

    def write(stem, text=None, body="return self.shrink * z * (w @ (z * y)) / w.sum()", name=None, folder=None):
        path = (folder or ppr_home / "plugins") / f"{stem}.py"
        path.parent.mkdir(exist_ok=True)
        path.write_text(SMOOTHER.format(name=name or stem, body=body) if text is None else text)
        return path

    return write
