"""The frozen app, installed read-only at a path with spaces and accents."""

import configparser
import json
import os
import shlex
import shutil
import subprocess
import sys
import tarfile

import numpy as np
import polars as pl
import pytest
from hatchling.builders.wheel import WheelBuilder
from pypdf import PdfReader

linux = pytest.mark.skipif(sys.platform != "linux", reason="Linux desktop files")


@pytest.fixture(scope="module")
def app(root, place):
    built = root / "dist" / "ppr-workbench"
    assert built.is_dir(), "Build the app first: python3 packaging/run.py build"
    folder = shutil.copytree(built, place / "Données d'été" / "PPR Workbench", symlinks=True)
    paths = [path for path in [folder, *folder.rglob("*")] if not path.is_symlink()]
    modes = [path.stat().st_mode for path in paths]
    for path, mode in zip(paths, modes, strict=True):
        path.chmod(mode & ~0o222)
    yield folder
    for path, mode in zip(paths, modes, strict=True):
        path.chmod(mode)


@pytest.fixture(scope="module")
def stage(app, root, make_stage):
    stage = make_stage(app, "Mes données")
    shutil.copytree(root / "tests" / "data" / "files", stage.folder / "formats", ignore=shutil.ignore_patterns("*.md"))
    shutil.copy(root / "packaging" / "plugin-imports.txt", stage.folder)
    rng = np.random.default_rng(0)
    table = pl.DataFrame(rng.normal(size=(150, 3)), schema=["a", "b", "c"])
    y = np.tanh(table["a"] + table["b"]) + 0.1 * rng.normal(size=150)
    table.with_columns(y=y).write_csv(stage.folder / "numbers.csv")
    table.with_columns(pl.Series("class", np.where(y > 0, "up", "down"))).write_csv(stage.folder / "classes.csv")
    table.with_columns(count=rng.poisson(np.exp(1 + y))).write_csv(stage.folder / "counts.csv")
    stage.ppr("plugins", "install", app / "examples" / "kernel.py")
    builder = WheelBuilder(str(app / "examples" / "ppr-neighbours"))
    (wheel,) = builder.build(directory=stage.folder, versions=["standard"])
    os.chmod(wheel, 0o644)  # noqa: PTH101
    return stage


def assert_good_predictions(path):
    scored = pl.read_csv(path)
    assert ((scored["y"] - scored["prediction"]) ** 2).mean() < 0.1 * scored["y"].var()


def test_only_the_first_launch_compiles(stage):
    assert stage.tour("first_fit")["compiled"]
    assert not stage.tour("first_fit")["compiled"]


def test_the_window(stage, registry):
    found = stage.tour("everything")
    assert found["platform"] != "offscreen"
    clean = pl.read_csv(stage.folder / "formats" / "clean.csv").shape
    assert found["shapes"] == {path.name: list(clean) for path in (stage.folder / "formats").iterdir()}
    assert set(found["learners"]) == set(registry.names("learner"))
    assert found["smoother"] == "kernel"
    assert found["manual"] > 3
    assert found["sorts accents"]
    assert found["family"] == "from_template"
    assert found["wheel replaced and removed"]
    assert_good_predictions(stage.folder / "after.csv")
    assert (stage.folder / "before.csv").read_bytes() == (stage.folder / "after.csv").read_bytes()
    assert pl.read_excel(stage.folder / "after.xlsx").height == 150
    assert "<svg" in (stage.folder / "report.html").read_text("utf-8")
    assert "kernel" in "".join(page.extract_text() for page in PdfReader(stage.folder / "report.pdf").pages).lower()
    assert "Traceback" not in stage.log, stage.log


def test_the_command_line(stage):
    stage.ppr("fit", "numbers.csv", "--target", "y", "--smoother", "kernel", "--out", "modèle.ppr")
    stage.ppr("plugins", "disable", "kernel")
    stage.ppr("predict", "modèle.ppr", "numbers.csv", "--out", "scored.csv")
    stage.ppr("report", "modèle.ppr", "--out", "cli.html")
    stage.ppr("report", "modèle.ppr", "--no-validate", "--out", "cli.pdf")
    stage.ppr("export", "modèle.ppr", "--to", "sql", "--out", "model.sql")
    stage.ppr("plugins", "enable", "kernel")
    assert_good_predictions(stage.folder / "scored.csv")
    assert "<svg" in (stage.folder / "cli.html").read_text("utf-8")
    assert "Predicting y" in " ".join(PdfReader(stage.folder / "cli.pdf").pages[0].extract_text().split())
    mistake = stage.run("ppr", "fit", "numbers.csv", "--target", "prix", "--out", "none.ppr")
    assert (mistake.returncode, "prix" in mistake.stderr, "Traceback" in mistake.stderr) == (1, True, False)


def test_the_plugin_kit(stage, app, root):
    stage.ppr("plugins", "new", "smoother", "mine")
    assert "passes" in stage.ppr("plugins", "check", "mine")
    assert "passes" in stage.ppr("plugins", "check", app / "examples" / "monotone.py")
    (wheel,) = stage.folder.glob("*.whl")
    stage.ppr("plugins", "install", wheel)
    compared = json.loads(stage.ppr("compare", "classes.csv", "--target", "class", "--json"))
    errors = {row["name"]: row["metrics"]["error_rate"] for row in compared["learners"]}
    for name in ("neighbours", "ppr", "boosting", "mars", "tree", "neural_net", "lda", "logistic"):
        assert errors[name] < 0.3


def test_a_family_plugin_fits_a_rate_and_its_model_outlives_it(stage, app):
    rng = np.random.default_rng(0)
    age, years = rng.uniform(-1, 1, 800), rng.uniform(0.5, 4, 800)
    expected = years * np.exp(1 + age)
    claims = rng.negative_binomial(4, 4 / (4 + expected))
    pl.DataFrame({"age": age, "years": years, "claims": claims}).write_csv(stage.folder / "claims.csv")
    stage.ppr("plugins", "install", app / "examples" / "negative_binomial.py")
    stage.ppr("plugins", "new", "family", "my_counts")
    for family in ("negative_binomial", "my_counts"):
        assert "passes" in stage.ppr("plugins", "check", family)
        model = f"{family}.ppr"
        stage.ppr("fit", "claims.csv", "--target", "claims", "--exposure", "years", "--family", family, "--out", model)
        stage.ppr("plugins", "disable", family)
        stage.ppr("predict", model, "claims.csv", "--out", f"{family}.csv")
        predicted = pl.read_csv(stage.folder / f"{family}.csv")["prediction"].to_numpy()
        assert np.abs(np.log(predicted / expected)).mean() < 0.1


def test_an_ordered_factor_is_read_from_parquet(stage, root):
    """It takes a library of its own, which only this kind of file imports."""
    shutil.copy(root / "tests" / "data" / "awkward" / "pandas_ordered.parquet", stage.folder)
    assert "size" in stage.ppr("preview", "pandas_ordered.parquet")


def test_a_truncated_cache_heals(stage):
    stage.ppr("fit", "numbers.csv", "--target", "y", "--out", "whole.ppr")
    cached = list((stage.home / "cache").rglob("*.nb[ic]"))
    for path in cached:
        os.truncate(path, 40)
    stage.ppr("fit", "numbers.csv", "--target", "y", "--out", "healed.ppr")
    assert max(path.stat().st_size for path in cached) > 40


def test_licences_and_size(app):
    for name in ("Python", "numpy", "polars", "llvmlite", "scikit-learn", "pyqtgraph", "lightgbm", "DejaVu Sans"):
        assert any("licen" in path.name.lower() for path in (app / "licences" / name).iterdir()), name
    assert "LESSER GENERAL PUBLIC LICENSE" in (app / "licences" / "Qt" / "LGPL-3.0.txt").read_text("utf-8")
    assert "GNU GENERAL PUBLIC LICENSE" in (app / "licences" / "Qt" / "GPL-3.0.txt").read_text("utf-8")
    assert sum(path.lstat().st_size for path in app.rglob("*")) <= 600e6


@linux
def test_the_archive_holds_the_app(app, root):
    with tarfile.open(max((root / "dist").glob("*.tar.gz"), key=os.path.getmtime), "r|gz") as archive:
        assert set(archive.getnames()) - {"ppr-workbench"} == {
            f"ppr-workbench/{path.relative_to(app)}" for path in app.rglob("*")
        }


@linux
def test_the_desktop_entry_opens_projects(app, tmp_path):
    environment = os.environ | {"XDG_DATA_HOME": str(tmp_path)}
    subprocess.run([app / "install.sh"], env=environment, check=True)
    file = configparser.ConfigParser(interpolation=None)
    file.read(tmp_path / "applications" / "ppr-workbench.desktop", "utf-8")
    entry = file["Desktop Entry"]
    assert shlex.split(entry["Exec"]) == [str(app / "ppr-gui"), "%f"]
    assert entry["MimeType"].rstrip(";") in (tmp_path / "mime" / "packages" / "ppr-workbench.xml").read_text()
    assert list(tmp_path.rglob(f"{entry['Icon']}.png"))
    subprocess.run([app / "install.sh", "--remove"], env=environment, check=True)
    assert not list(tmp_path.rglob("ppr-workbench.*"))
