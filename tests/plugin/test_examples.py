import sys
import zipfile
from importlib.metadata import entry_points

import numpy as np
import psutil
import pytest
from hatchling.builders.wheel import WheelBuilder

from ppr import PPRClassifier, PPRRegressor
from ppr.plugin.conformance import assert_conforms
from ppr.plugin.install import install_plugin
from ppr.plugin.registry import default_registry, reload_registry

RNG = np.random.default_rng(1)
X = RNG.normal(size=(300, 3))
Y = np.tanh(X[:, 0] + X[:, 1]) + 0.1 * RNG.normal(size=300)
Z = np.linspace(-2, 2, 200)


@pytest.fixture
def loaded(examples, monkeypatch):
    monkeypatch.setenv("PPR_PLUGIN_PATH", str(examples))
    return default_registry()


@pytest.fixture
def wheel(examples, tmp_path, monkeypatch):
    (built,) = WheelBuilder(str(examples / "ppr-neighbours")).build(directory=str(tmp_path), versions=["standard"])
    with monkeypatch.context() as patch:
        patch.setattr(sys, "path", list(sys.path))
        yield tmp_path / built
    reload_registry()


@pytest.mark.parametrize("name", ["kernel", "loess", "monotone"])
def test_a_smoother_conforms_and_its_model_outlives_it(loaded, monkeypatch, name):
    assert_conforms("smoother", loaded.get("smoother", name))
    model = PPRRegressor(n_terms=1, max_terms=1, smoother=name).fit(X[:200], Y[:200])
    monkeypatch.delenv("PPR_PLUGIN_PATH")
    assert model.score(X[200:], Y[200:]) > 0.9


def test_loess_reproduces_a_parabola(loaded):
    assert loaded.create("smoother", "loess").smooth(Z, Z**2, np.ones(200)).values == pytest.approx(Z**2, abs=1e-9)


def test_monotone_never_turns(loaded):
    fitted = loaded.create("smoother", "monotone").smooth(Z, np.sin(4 * Z) - Z, np.ones(200)).values
    assert np.diff(fitted).max() <= 1e-12 < np.ptp(fitted)


def test_the_classifier_conforms_and_classifies(loaded):
    assert_conforms("classifier", loaded.get("classifier", "temperature"))
    assert PPRClassifier(classifier="temperature").fit(X[:200], Y[:200] > 0).score(X[200:], Y[200:] > 0) > 0.9


def test_the_packaged_learner_is_found_by_its_entry_point(wheel, tmp_path):
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(tmp_path / "site-packages")
    sys.path.append(str(tmp_path / "site-packages"))
    registry = reload_registry()
    assert (registry.records[-1].source.origin, registry.records[-1].source.name) == ("package", "ppr-neighbours")
    assert_conforms("learner", registry.get("learner", "neighbours"))


def test_a_wheel_works_from_the_plugin_folder(wheel, ppr_home):
    install_plugin(wheel)
    wheel.unlink()
    module = reload_registry().get("learner", "neighbours").__module__
    assert sys.modules[module].__file__.startswith(str(ppr_home))


def test_a_loaded_wheel_is_not_held_open_and_can_be_replaced_or_removed(wheel):
    installed = install_plugin(wheel)
    assert reload_registry().title("learner", "neighbours") == "Nearest neighbours"
    entry_points(group="any")  # as libraries do; it keeps open every archive on the module path
    assert str(installed) not in [file.path for file in psutil.Process().open_files()]

    with zipfile.ZipFile(installed) as old, zipfile.ZipFile(wheel, "w") as new:
        for name in old.namelist():
            new.writestr(name, old.read(name).replace(b"Nearest neighbours", b"Second edition"))
    install_plugin(wheel, replace=True)
    assert default_registry().title("learner", "neighbours") == "Second edition"
    installed.unlink()
    assert "neighbours" not in default_registry().names("learner")


def test_the_docs_match_the_example_and_the_bundle(examples):
    root = examples.parents[1]
    for name in ("kernel.py", "negative_binomial.py"):
        assert (examples / name).read_text("utf-8") in (root / "docs" / "plugin-tutorial.md").read_text("utf-8")
    reference = (root / "docs" / "plugin-reference.md").read_text("utf-8")
    for module in (root / "packaging" / "plugin-imports.txt").read_text().split():
        assert f"`{module.split('.')[-1]}`" in reference
