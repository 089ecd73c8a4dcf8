import runpy
import tempfile
from pathlib import Path

import pytest

STAGE = runpy.run_path(str(Path(__file__).with_name("stage.py")))


@pytest.fixture(scope="session")
def root():
    return STAGE["ROOT"]


@pytest.fixture(scope="session")
def place():
    """A folder that any user may enter, as pytest's own are not."""
    with tempfile.TemporaryDirectory() as name:
        Path(name).chmod(0o755)
        yield Path(name)


@pytest.fixture(scope="session")
def make_stage(place):
    with STAGE["screen"]() as display:
        yield lambda app, name, **options: STAGE["Stage"](app, place / name, display, **options)
