"""Every kind of output, on a disk that really refuses it."""

import os
import signal
from contextlib import contextmanager
from pathlib import Path

import pytest

from ppr.cli import main
from ppr.data import load_sample

pytestmark = pytest.mark.long

resource = pytest.importorskip("resource")

COMMANDS = {
    "old.ppr": "fit rows.csv --target y --terms 1 --overwrite",
    "old.csv": "predict model.ppr rows.csv",
    "old.xlsx": "predict model.ppr rows.csv",
    "old.parquet": "predict model.ppr rows.csv",
    "old.html": "report model.ppr --no-validate",
    "old.pdf": "report model.ppr --no-validate",
    "old.sql": "export model.ppr --to sql",
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Holds a table and its model."""
    folder = tmp_path_factory.mktemp("disk")
    load_sample("simple").frame.write_csv(folder / "rows.csv")
    assert main(["fit", str(folder / "rows.csv"), "-y", "y", "--terms", "1", "--out", str(folder / "model.ppr")]) == 0
    return folder


@contextmanager
def full_disk(_):
    """No file may grow past a kilobyte."""
    before, handler = resource.getrlimit(resource.RLIMIT_FSIZE), signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1024, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)
        signal.signal(signal.SIGXFSZ, handler)


@contextmanager
def read_only(place):
    place.chmod(0o555)
    try:
        if os.access(place, os.W_OK):
            pytest.skip("this user may write to any folder")
        yield
    finally:
        place.chmod(0o755)


@pytest.mark.parametrize("fault", [full_disk, read_only])
@pytest.mark.parametrize("name", COMMANDS)
def test_a_failed_write_is_told_and_leaves_the_old_file_alone(name, fault, folder, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(folder)
    old = tmp_path / name
    old.write_text("last month's")
    with fault(tmp_path):
        code = main([*COMMANDS[name].split(), "--out", str(old)])
    assert code == 1 and f"Could not save '{old}'" in capsys.readouterr().err
    assert list(tmp_path.iterdir()) == [old] and old.read_text() == "last month's"


def test_a_model_outlives_its_source(folder, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("model.ppr").write_bytes((folder / "model.ppr").read_bytes())
    source = (folder / "rows.csv").rename("elsewhere.csv")
    try:
        for line in ("validate model.ppr --folds 2", "explain model.ppr", "predict model.ppr model.ppr --out p.csv"):
            assert main(line.split()) == 0
        assert main(["predict", "model.ppr", str(folder / "rows.csv"), "--out", "p.csv"]) == 1
        assert "There is no such file" in capsys.readouterr().err and Path("p.csv").read_text().count("\n") == 226
    finally:
        source.rename(folder / "rows.csv")
