"""`pip install` of the wheel, and of a git URL, gives programs that work outside the checkout."""

import os
import shutil
import subprocess
import sys
import venv

import pytest
from hatchling.builders.wheel import WheelBuilder


@pytest.fixture(scope="module")
def scripts(place):
    venv.create(place / "environment", symlinks=os.name != "nt")
    return place / "environment" / ("Scripts" if os.name == "nt" else "bin")


@pytest.mark.parametrize("route", ["wheel", "git"])
def test_an_installed_copy_works(route, scripts, root, make_stage, tmp_path):
    (wheel,) = WheelBuilder(str(root)).build(directory=str(tmp_path), versions=["standard"])
    pip = [sys.executable, "-m", "pip", "--quiet", "--python", shutil.which("python", path=scripts)]
    subprocess.run([*pip, "uninstall", "--yes", "ppr-workbench"], check=True)
    source = wheel if route == "wheel" else f"git+{root.as_uri()}"
    # Unpinned, as a user would get it.
    subprocess.run([*pip, "install", "--no-compile", source], check=True)

    stage = make_stage(scripts, route, unprivileged=False)
    shutil.copy(root / "tests" / "data" / "files" / "clean.csv", stage.folder)
    stage.ppr("fit", "clean.csv", "--target", "yield", "--out", "model.ppr")
    stage.ppr("report", "model.ppr", "--out", "report.html")
    assert "<svg" in (stage.folder / "report.html").read_text("utf-8")
    assert stage.tour("first_fit")["fitted"]
    assert list(scripts.parent.glob("**/ppr_gui/manual/install.md"))
