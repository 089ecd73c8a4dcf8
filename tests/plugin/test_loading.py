import os
import pickle
import subprocess
import sys

import numpy as np
import pytest

from ppr.errors import InputError, PluginError
from ppr.plugin.disabled import set_enabled
from ppr.plugin.install import install_plugin
from ppr.plugin.registry import default_registry, reload_registry

HOOK = "from ppr.plugin import hookimpl\n@hookimpl\ndef {}():\n    {}\n"
Z = np.linspace(-1, 1, 5)


def test_built_ins_load_without_heavy_imports():
    code = (
        "import sys; from ppr.plugin.registry import default_registry; r = default_registry();"
        "print(r.failures, {'numba', 'scipy', 'sklearn', 'polars'} & set(sys.modules), 'spline' in r.names('smoother'))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[] set() True"


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("import no_such_library", "No module named 'no_such_library' (bad.py, line 1)"),
        ("def broken(:", "SyntaxError"),
        ("import sys\nsys.exit(3)", "tried to exit"),
        ("x = 1", "offers nothing"),
        (HOOK.format("ppr_smoother", "return []"), "Unknown hook 'ppr_smoother'"),
        (HOOK.format("ppr_smoothers", "return 1 / 0"), "ZeroDivisionError"),
        (HOOK.format("ppr_smoothers", "return int"), "must return a list"),
        (HOOK.format("ppr_smoothers", "return [1]"), "must be a class"),
        (HOOK.format("ppr_smoothers", "return [int]"), "needs a `name`"),
        (HOOK.format("ppr_learners", "return [type('A', (), {'name': 'a'})]"), "no method `fit`"),
    ],
)
def test_a_broken_file_is_reported_and_the_rest_load(drop, text, reason):
    drop("bad", text)
    drop("good")
    registry = default_registry()
    (failure,) = registry.failures
    assert (failure.source.name, failure.status) == ("bad.py", "failed")
    assert reason in failure.error
    assert "good" in registry.names("smoother")
    with pytest.raises(InputError, match=r"Unknown smoother 'bad'.*bad\.py failed to load"):
        registry.get("smoother", "bad")


def test_a_file_that_hangs_is_left_behind(drop, monkeypatch):
    monkeypatch.setattr("ppr.plugin.registry.LOAD_SECONDS", 0.05)
    drop("stuck", "import time; time.sleep(2)")
    assert [record.error for record in default_registry().failures] == ["It was still loading after 0.05 seconds."]


def test_a_file_may_use_the_library_while_it_loads(drop):
    path = drop("eager")
    path.write_text(path.read_text() + "import ppr.plugin.registry as r; r.default_registry().get('learner', 'ppr')")
    assert "eager" in default_registry().names("smoother")


def test_a_repeated_name_keeps_the_first(drop, registry):
    first = drop("a", name="twin")
    drop("b", name="twin")
    drop("c", name="spline")
    loaded = default_registry()
    assert [record.error for record in loaded.failures] == [
        f"The smoother name 'twin' is already used by {first}.",
        "The smoother name 'spline' is already used by a built-in.",
    ]
    assert loaded.get("smoother", "spline").__module__ == registry.get("smoother", "spline").__module__


def test_nothing_is_loaded_from_the_working_folder(drop, tmp_path, monkeypatch):
    drop("lurker", folder=tmp_path)
    info = tmp_path / "lurker-1.dist-info"
    info.mkdir()
    (info / "METADATA").write_text("Name: lurker\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[ppr]\nlurker = lurker\n")
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend("")
    monkeypatch.setenv("PPR_PLUGIN_PATH", os.pathsep)
    assert {record.source.origin for record in reload_registry().records} == {"built-in"}


def test_the_plugin_path_adds_folders_once(drop, tmp_path, monkeypatch):
    drop("extra", folder=tmp_path)
    monkeypatch.setenv("PPR_PLUGIN_PATH", os.pathsep.join(map(str, [tmp_path, tmp_path / "gone", tmp_path])))
    registry = default_registry()
    assert "extra" in registry.names("smoother")
    assert not registry.failures


def test_an_edit_takes_effect_and_an_unchanged_file_is_not_run_again(drop):
    drop("mine", body="return y")
    before = default_registry()
    assert default_registry().get("smoother", "mine") is before.get("smoother", "mine")
    drop("mine", body="return -y")
    assert default_registry().create("smoother", "mine").smooth(Z, Z, Z)[0] == 1
    assert before.create("smoother", "mine").smooth(Z, Z, Z)[0] == -1


def test_a_disabled_plugin_is_not_run(drop, tmp_path):
    trace = tmp_path / "ran"
    drop("noisy", f"open({str(trace)!r}, 'w').close()")
    source = default_registry().records[-1].source
    trace.unlink()
    set_enabled(source, False)
    assert reload_registry().records[-1].status == "disabled"
    assert not trace.exists()
    set_enabled(source, True)
    default_registry()
    assert trace.exists()


def test_a_registry_reaches_a_process_that_lacks_the_file(drop):
    path = drop("traveller", body="return 2 * y")
    sent = pickle.dumps(default_registry())
    path.unlink()
    code = (
        "import pickle, sys, numpy; z = numpy.ones(1);"
        "print(pickle.load(sys.stdin.buffer).create('smoother', 'traveller').smooth(z, z, z))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], input=sent).strip() == b"[2.]"


def test_install_copies_only_what_works_and_never_overwrites_unasked(drop, tmp_path, ppr_home):
    with pytest.raises(PluginError, match=r"bad\.py failed to load"):
        install_plugin(drop("bad", "1 / 0", folder=tmp_path))
    with pytest.raises(PluginError, match="already used by a built-in"):
        install_plugin(drop("spline", folder=tmp_path))
    installed = install_plugin(drop("mine", folder=tmp_path))
    newer = drop("mine", body="return y", folder=tmp_path)
    with pytest.raises(InputError, match="already installed"):
        install_plugin(newer)
    install_plugin(newer, replace=True)
    assert list((ppr_home / "plugins").iterdir()) == [installed]
    assert installed.read_text() == newer.read_text()


def test_a_damaged_wheel_is_reported(drop, ppr_home):
    drop("good")
    (ppr_home / "plugins" / "cut-1-py3-none-any.whl").write_bytes(b"PK\x03")
    assert [record.source.name for record in default_registry().failures] == ["cut-1-py3-none-any.whl"]
