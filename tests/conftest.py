"""Every test runs with its own user folders, without a screen, and with repeatable property tests."""

import os
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from ppr.plugin.registry import default_registry

os.environ["QT_QPA_PLATFORM"] = "offscreen"
if sys.platform == "win32":  # there the offscreen platform has no fonts of its own to lay a window out with
    os.environ["QT_QPA_FONTDIR"] = str(Path(__file__).parents[1] / "ppr_gui" / "fonts")
os.environ.pop("PPR_PLUGIN_PATH", None)

settings.register_profile(
    "quick", max_examples=25, derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("quick")


@pytest.fixture(scope="session", autouse=True)
def session_home(tmp_path_factory):
    """Keeps fixtures that outlive one test away from the user's own folders."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PPR_HOME", str(tmp_path_factory.mktemp("home")))
        yield


@pytest.fixture(autouse=True)
def ppr_home(session_home, tmp_path_factory, monkeypatch):
    """An empty PPR_HOME for this test."""
    home = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("PPR_HOME", str(home))
    return home


@pytest.fixture(scope="session")
def registry(session_home):
    """The built-in plugins."""
    return default_registry()
