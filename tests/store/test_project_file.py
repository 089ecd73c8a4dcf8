import contextlib
import errno
import hashlib
import json
import os
import random
import re
import subprocess
import sys
import zipfile
from collections.abc import Mapping
from dataclasses import is_dataclass, replace
from pathlib import Path

import numpy as np
import pytest

from ppr.errors import Cancelled, InputError
from ppr.pipeline import train
from ppr.store import Entry, archive, load_entry, load_project, migrations, save_project
from ppr.store.records import RECORDS, field_types, take_apart
from ppr.task import Task
from ppr.workflows.fit import fit

HERE = Path(__file__).parent
FIXTURES = sorted(HERE.glob("version-*.ppr"))


@pytest.fixture(scope="module")
def whole():
    return load_project(FIXTURES[-1])


@pytest.fixture
def small(whole):
    entry = next(entry for entry in whole.entries if entry.name == "linear mass")
    return replace(whole, entries=(entry,), comparison=None, selected=0)


@pytest.fixture
def saved(small, tmp_path):
    save_project(small, tmp_path / "a.ppr")
    return tmp_path / "a.ppr"


def plain(value):
    """Nested built-in values that are equal when the originals are the same to the last bit."""
    if isinstance(value, np.ndarray):
        return value.dtype.str, value.shape, value.tobytes()
    if is_dataclass(value):
        return plain(take_apart(value))
    if isinstance(value, Mapping):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, tuple | list):
        return type(value), [plain(item) for item in value]
    return repr(value.item() if isinstance(value, np.generic) else value)


def rewrite(path, name, change, sign=True):
    """Change one JSON member, as an editor would; with `sign`, also its digest."""
    with zipfile.ZipFile(path) as file:
        members = {member: file.read(member) for member in file.namelist()}
    members[f"{name}.json"] = change(members[f"{name}.json"].decode()).encode()
    if sign and name != "manifest":
        manifest = json.loads(members["manifest.json"])
        manifest["parts"][name] = hashlib.sha256(members[f"{name}.json"]).hexdigest()
        members["manifest.json"] = json.dumps(manifest)
    with zipfile.ZipFile(path, "w") as file:
        for member, data in members.items():
            file.writestr(member, data)


@pytest.mark.parametrize("path", FIXTURES, ids=lambda path: path.stem)
def test_files_of_every_version_open_and_predict_as_they_did(path, registry):
    project, stored = load_project(path), json.loads(path.with_suffix(".json").read_text())
    rows = project.table.frame.gather_every(stored["every"])
    assert [entry.name for entry in project.entries] == list(stored["outputs"])
    for entry in project.entries:
        assert np.allclose(entry.trained.outputs(rows, registry), stored["outputs"][entry.name], rtol=0, atol=1e-10)
    results = [project.comparison, *(r for e in project.entries for r in (e.validation, e.tuning) if r)]
    assert len(results) == 4 and all(result.blocks() for result in results)


def test_the_manual_lists_every_record_and_field():
    manual = (HERE.parents[1] / "docs" / "file-format.md").read_text(encoding="utf-8")
    listed = dict(re.findall(r"\| `(\w+)` \| (.*) \|", manual.partition("| Record | Fields |")[2]))
    assert listed == {name: ", ".join(field_types(name)) for name in RECORDS}, "see 'Changing the format'"
    assert FIXTURES[-1].stem == f"version-{migrations.current_version()}"


def test_a_version_1_model_is_validated_without_the_newer_defaults(registry):
    project = load_project(HERE / "version-1.ppr")
    entry = project.entries[0]
    recipe = entry.trained.recipe
    assert (recipe.family, recipe.roles.automatic, recipe.roles.keep_strays) == ("gaussian", False, True)
    assert recipe.options == {"sparse": False, "transform": False}
    assert all(result.for_recipe(recipe) for result in (entry.validation, entry.tuning, project.comparison))
    assert replace(project.recipe, roles=recipe.roles) == recipe
    of_classes = project.entries[7].trained
    assert train(project.table.frame, of_classes.recipe, registry).classes == of_classes.classes


def test_a_project_comes_back_whole_with_its_timeline(whole, registry, tmp_path):
    frame, recipe = whole.table.frame, whole.recipe.with_terms(2)
    fresh = Entry("é / <b>", fit(frame, recipe, registry))
    project = replace(whole, entries=(*whole.entries, fresh), selected=len(whole.entries))
    save_project(project, tmp_path / "a.ppr")
    back = load_project(tmp_path / "a.ppr")
    assert back.table.frame.equals(frame) and back.table.notes == whole.table.notes
    assert (back.recipe, back.plan, back.entry.name) == (project.recipe, project.plan, fresh.name)
    assert plain([back.comparison, *map(vars, back.entries)]) == plain(
        [project.comparison, *map(vars, project.entries)]
    )
    path = back.entry.trained.path
    assert len(path.steps) >= 4 and any(path.chosen is size for size in path.sizes)
    assert (back.entry.trained.outputs(frame, registry) == fresh.trained.outputs(frame, registry)).all()


def with_state(project, state):
    return replace(project, entries=(Entry("m", replace(project.entry.trained, state=state)),))


def test_any_state_of_json_values_and_arrays(small, tmp_path):
    grid = np.arange(12.0).reshape(3, 4)
    arrays = [grid.T, grid[::2, 1:], np.zeros((0, 3)), np.array(2), np.array([True]), np.ones(5000, np.float32)]
    state = {"arrays": arrays, "record": {1: (np.nan, -np.inf, 2**70)}, "map": [None, "\ud800", np.float64(0.1)]}
    save_project(with_state(small, state), tmp_path / "a.ppr")
    assert plain(load_entry(tmp_path / "a.ppr").trained.state) == plain(state)


@pytest.mark.parametrize("value", [print, np.array([None]), {1, 2}])
def test_what_is_not_data_is_refused_and_the_old_file_stays(value, small, saved):
    with pytest.raises(InputError, match="cannot be saved"):
        save_project(with_state(small, {"a": value}), saved)
    assert load_entry(saved).name == "linear mass"


def test_one_model_loads_without_the_table(monkeypatch):
    monkeypatch.delattr(archive.Reader, "table")
    assert load_entry(FIXTURES[-1], "ppr mass").validation is None
    assert load_entry(FIXTURES[-1], "ppr mass", results=True).validation is not None
    with pytest.raises(InputError, match="no model 'other'"):
        load_entry(FIXTURES[-1], "other")


@pytest.mark.parametrize(
    ("part", "old", "new", "sign", "cause"),
    [
        ("manifest", '"version": ', '"version": 9', False, "newer PPR Workbench"),
        ("manifest", "ppr-workbench", "other", False, "not a PPR Workbench project"),
        ("recipe", '"seed":0', '"seed":1', False, "changed after it was saved"),
        ("recipe", '{"decision"', '{"os:system"', True, "damaged"),
        ("entries/0/trained", '"fill":', '"fill":"exit()","low":', True, "fill of a number has the wrong type"),
        ("contents", '"selected":0', '"selected":1', True, "selected model does not exist"),
    ],
)
def test_refusals(part, old, new, sign, cause, saved):
    rewrite(saved, part, lambda text: text.replace(old, new), sign)
    with pytest.raises(InputError, match=cause):
        load_project(saved)


def test_other_files_are_refused(saved):
    data = saved.read_bytes()
    for content, cause in [(b"", "not a PPR"), (b"a,b\n1,2\n", "not a PPR"), (data[:-40], "cut short")]:
        saved.write_bytes(content)
        with pytest.raises(InputError, match=cause):
            load_project(saved)
    with pytest.raises(InputError, match="Could not open"):
        load_project(saved.with_name("gone.ppr"))


@pytest.mark.parametrize("limit", ["MAX_UNPACKED", "MAX_DOCUMENT"])
def test_an_oversized_project_is_neither_opened_nor_saved(limit, small, saved, monkeypatch):
    monkeypatch.setattr(archive, limit, 1000)
    for action in (lambda: load_project(saved), lambda: save_project(small, saved)):
        with pytest.raises(InputError, match="too large"):
            action()


def test_older_versions_are_migrated(saved, monkeypatch):
    def rename(part, document):
        return json.loads(json.dumps(document).replace("linear mass", "migrated"))

    monkeypatch.setattr(migrations, "MIGRATIONS", [*migrations.MIGRATIONS, rename])
    assert load_project(saved).entry.name == "migrated"


def test_flipped_bytes_give_the_same_project_or_a_message(small, saved):
    rng, data, refused = random.Random(0), saved.read_bytes(), 0
    for _ in range(150):
        damaged = bytearray(data)
        damaged[rng.choice([rng.randrange(len(data)), -rng.randrange(1, 600)])] ^= 1 << rng.randrange(8)
        saved.write_bytes(damaged)
        try:
            back = load_project(saved)
        except InputError:
            refused += 1
        else:
            assert back.table.frame.equals(small.table.frame) and plain(back.entry.trained) == plain(
                small.entry.trained
            )
    assert refused > 75


def test_malformed_documents_give_a_project_or_a_message(saved):
    rng, data, refused = random.Random(0), saved.read_bytes(), 0
    junk = ["null", "-1", "1e99", "9" * 30, '"x"', "[]", "{}", '{"record":0}', '{"record":99}', "[" * 5000 + "]" * 5000]

    def spoil(text):
        spot = rng.choice(list(re.finditer(r'"[^"]*"|[-0-9.]+|null', text)))
        return text[: spot.start()] + rng.choice(junk) + text[spot.end() :]

    for _ in range(150):
        saved.write_bytes(data)
        rewrite(saved, rng.choice(["manifest", "contents", "recipe", "plan", "entries/0/trained"]), spoil)
        try:
            load_project(saved)
        except InputError:
            refused += 1
    assert refused > 75


@pytest.mark.parametrize("code", [errno.ENOSPC, errno.EROFS])
@pytest.mark.parametrize("moment", [(zipfile.ZipFile, "writestr"), (os, "fsync"), (os, "replace")])
def test_a_full_or_read_only_disk_loses_nothing(code, moment, whole, saved, monkeypatch):
    def fail(*_, **__):
        raise OSError(code, os.strerror(code))

    before = saved.read_bytes()
    with monkeypatch.context() as patch, pytest.raises(InputError, match=os.strerror(code)):
        patch.setattr(*moment, fail)
        save_project(replace(whole, entries=(), selected=None), saved)
    assert [path.read_bytes() for path in saved.parent.iterdir()] == [before]


def test_a_stopped_save_loses_nothing(whole, saved):
    before, task = saved.read_bytes(), Task(on_progress=lambda fraction, _: fraction and task.cancel())
    with pytest.raises(Cancelled):
        save_project(whole, saved, task)
    assert [path.read_bytes() for path in saved.parent.iterdir()] == [before]


def test_a_kill_during_a_save_loses_nothing(saved):
    code = """if True:
        import sys
        from ppr.store import load_project, save_project
        from ppr.task import Task
        wait = lambda fraction, _: fraction and (print(flush=True), input())
        save_project(load_project(sys.argv[1]), sys.argv[2], Task(on_progress=wait))
    """
    before, pipes = saved.read_bytes(), {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", code, FIXTURES[-1], saved], **pipes) as process:
        assert process.stdout.readline()
        process.kill()
    assert saved.read_bytes() == before and len(list(saved.parent.glob(".*.part"))) == 1


def test_saving_keeps_a_files_mode_and_follows_a_link(small, saved):
    saved.chmod(0o600)
    mode, link = saved.stat().st_mode, saved.with_name("link.ppr")
    with contextlib.suppress(OSError):  # Windows may forbid links
        link.symlink_to(saved)
    save_project(replace(small, selected=None), link if link.exists() else saved)
    assert load_project(saved).selected is None and saved.stat().st_mode == mode
