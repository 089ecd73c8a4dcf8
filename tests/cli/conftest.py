import shlex
from types import SimpleNamespace

import pytest

from ppr.cli import main
from ppr.data import load_sample


@pytest.fixture
def ppr(capsys, tmp_path, monkeypatch):
    """Runs a command line in a folder that holds surface.csv and penguins.csv."""
    monkeypatch.chdir(tmp_path)
    load_sample("simple").frame.write_csv("surface.csv")
    load_sample("penguins").frame.write_csv("penguins.csv")

    def run(line, code=0):
        ended = main(shlex.split(line))
        out, err = capsys.readouterr()
        assert ended == code, err
        return SimpleNamespace(out=out, err=err)

    return run
