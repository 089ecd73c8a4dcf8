import sys
from pathlib import Path

import pytest

SOURCE = "from ppr.plugin import kernel\n@kernel\ndef twice(x):\n    return 2 * x\n"


@pytest.fixture
def launch(tmp_path, monkeypatch):
    """Runs a kernel as a fresh launch of the frozen app would, and says whether it came from the cache."""
    monkeypatch.delenv("NUMBA_CACHE_DIR", raising=False)
    monkeypatch.setattr(sys, "frozen", True, raising=False)
    (tmp_path / "kernels.py").write_text(SOURCE)

    def run():
        module = {"__name__": "__main__", "__file__": str(tmp_path / "kernels.py")}
        exec(compile(SOURCE, "kernels.py", "exec"), module)
        twice = module["twice"]
        assert twice(2.0) == 4.0
        return bool(twice.stats.cache_hits)

    return run


def test_both_programs_share_one_cache_in_the_users_folder(launch, ppr_home, tmp_path, monkeypatch):
    assert not launch()
    monkeypatch.setattr(sys, "executable", __file__)
    assert launch()
    assert list((ppr_home / "cache").rglob("*.nbi"))
    assert not (tmp_path / "__pycache__").exists()


@pytest.mark.parametrize("pattern", ["*.nbi", "*.nbc"])
def test_a_truncated_cache_heals(launch, ppr_home, pattern):
    launch()
    (file,) = ppr_home.rglob(pattern)
    file.write_bytes(file.read_bytes()[:40])
    assert not launch()
    assert launch()


def test_kernels_run_with_nowhere_to_cache(launch, ppr_home):
    (ppr_home / "cache").touch()
    assert not launch()


def test_an_install_that_only_seems_writable_caches_in_the_users_folder(launch, ppr_home, tmp_path, monkeypatch):
    """As on Windows, where `os.access` says yes and the write is then refused."""
    touch = Path.touch

    def refuse(path):
        if path.is_relative_to(tmp_path):
            raise PermissionError(path)
        touch(path)

    monkeypatch.delattr(sys, "frozen")
    monkeypatch.setattr(Path, "touch", refuse)
    assert not launch()
    assert launch()
    assert list(ppr_home.rglob("*.nbi"))
    assert not list(tmp_path.rglob("*.nbi"))
