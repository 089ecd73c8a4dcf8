"""The open project, and who to tell when it changes. Used from the interface thread only."""

import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from enum import Flag, auto
from functools import partial
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ppr.errors import InputError
from ppr_gui.state.history import History, Step
from ppr_gui.state.sources import Source, without_suffix

if TYPE_CHECKING:  # the window paints before numpy and polars are imported
    import polars as pl

    from ppr.arrays import Ints
    from ppr.data import Encoder, Roles
    from ppr.model import Snapshot
    from ppr.pipeline import Decision, Recipe, Trained
    from ppr.plugin.registry import Registry
    from ppr.selection import Plan
    from ppr.store import Entry, Project
    from ppr_gui.state.review import Review


class Change(Flag):
    DATA = auto()  # another table or project; every other flag comes with it
    COLUMNS = auto()  # a derived column came, went or has another formula
    ROLES = auto()
    RECIPE = auto()  # the settings being edited, roles included
    REVIEW = auto()  # what the roles amount to has been worked out
    PLAN = auto()
    ENTRIES = auto()  # the list of models
    ENTRY = auto()  # another model is selected, or the selected one changed
    COMPARISON = auto()
    ROWS = auto()
    LIVE = auto()  # a fit began, moved on or ended
    PLUGINS = auto()
    SAVED = auto()


@dataclass(frozen=True, eq=False)
class LiveFit:
    """A fit that is still running."""

    recipe: Recipe
    encoder: Encoder | None = None
    snapshots: tuple[Snapshot, ...] = ()


class Session:
    def __init__(self) -> None:
        self.generation = 0  # counts the tables opened
        self.path: Path | None = None  # the project's file
        self.source: Source | None = None  # where a newly read table came from
        self.sample: str | None = None  # or which sample it is
        self.review: Review | None = None
        self.test_file: Path | None = None  # scored in place of the plan's held-out rows
        self.live: LiveFit | None = None
        self.rows: Ints | None = None  # selected table rows
        self.history = History()  # of roles, exclusions and deleted models
        self._project: Project | None = None
        self._frame: pl.DataFrame | None = None
        self._saved: Project | None = None
        self._keys: list[int] = []
        self._new_keys = count()
        self._registry: Registry | None = None
        self._registry_lock = threading.Lock()
        self._listeners: dict[object, tuple[Change, Callable[[Change], object]]] = {}

    def subscribe(self, changes: Change, listener: Callable[[Change], object]) -> Callable[[], object]:
        """Call `listener` after any of `changes`. Returns the function that undoes this."""
        token = object()
        self._listeners[token] = changes, listener
        return lambda: self._listeners.pop(token, None)

    def _announce(self, changes: Change) -> None:
        for token, (wanted, listener) in list(self._listeners.items()):
            if wanted & changes and token in self._listeners:
                listener(changes)

    @property
    def registry(self) -> Registry:
        """The plugins, loaded by whichever thread asks first."""
        from ppr.plugin.registry import default_registry

        with self._registry_lock:
            if self._registry is None:
                self._registry = default_registry()
            return self._registry

    def set_registry(self, registry: Registry) -> None:
        self._registry = registry
        self._announce(Change.PLUGINS)

    @property
    def is_open(self) -> bool:
        return self._project is not None

    @property
    def project(self) -> Project:
        assert self._project is not None, "no project is open"
        return self._project

    @property
    def name(self) -> str:
        """What to call the project, and the files made from it."""
        return self.path.stem if self.path else without_suffix(self.project.table.name)

    @property
    def frame(self) -> pl.DataFrame:
        """The table, with the derived columns of the settings."""
        from ppr.data.formulas import add_derived

        if self._frame is None:
            self._frame = self.project.table.frame
            with suppress(InputError):  # the review says what is wrong
                self._frame = add_derived(self._frame, self.roles.derived)
        return self._frame

    @property
    def recipe(self) -> Recipe:
        return self.project.recipe

    @property
    def roles(self) -> Roles:
        return self.recipe.roles

    @property
    def roles_in_force(self) -> Roles:
        """With the group, time and count that a fit would recognise, once the review has found them."""
        return self.review.settled if self.review and self.review.roles == self.roles else self.roles

    @property
    def entry(self) -> Entry | None:
        """The selected model."""
        if self._project is None or self._project.selected is None:
            return None
        return self._project.entries[self._project.selected]

    @property
    def entry_key(self) -> int | None:
        """Stands for the selected model through renaming and resizing; see `update_entry`."""
        return None if self._project is None or self._project.selected is None else self._keys[self._project.selected]

    @property
    def unsaved(self) -> bool:
        return self._project is not self._saved

    def open(
        self,
        project: Project | None,
        path: Path | None = None,
        *,
        source: Source | None = None,
        sample: str | None = None,
        unsaved: bool = False,
    ) -> None:
        """Replace everything. None closes the project."""
        self.generation += 1
        self._project, self._saved, self.path = project, None if unsaved else project, path
        self._keys = [next(self._new_keys) for _ in project.entries] if project else []
        self.source, self.sample = source, sample
        self.live = self.rows = self.review = self.test_file = self._frame = None
        self.history = History()
        self._announce(~Change(0))

    def mark_saved(self, project: Project, path: Path) -> None:
        """`project` is what was written; edits made meanwhile stay unsaved."""
        self._saved, self.path = project, path
        self._announce(Change.SAVED)

    def _edit(self, changes: Change, **fields: Any) -> None:
        self._project = replace(self.project, **fields)
        self._announce(changes | Change.SAVED)

    def set_recipe(self, recipe: Recipe) -> None:
        """A change of roles can be undone, together with the settings that changed with it."""
        from ppr_gui.state.roles import name_of_edit

        before = vars(self.recipe)
        new = {name: value for name, value in vars(recipe).items() if value != before[name]}
        if "roles" in new:
            old = {name: before[name] for name in new}
            name = name_of_edit(self.roles, recipe.roles)
            self.history.perform(Step(name, undo=partial(self._set_fields, old), redo=partial(self._set_fields, new)))
        elif new:
            self._set_fields(new)

    def _set_fields(self, fields: dict[str, Any]) -> None:
        recipe = replace(self.recipe, **fields)
        changes = Change.RECIPE | Change.ROLES if "roles" in fields else Change.RECIPE
        if recipe.roles.derived != self.roles.derived:
            self._frame = None
            changes |= Change.COLUMNS
        self._edit(changes, recipe=recipe)

    def edit_recipe(self, **fields: Any) -> None:
        self.set_recipe(replace(self.recipe, **fields))

    def edit_roles(self, roles: Roles, **fields: Any) -> None:
        """Settings that speak of one target do not carry over to another. `fields` of the recipe are set as well."""
        from ppr.pipeline import Decision

        if (roles.targets, roles.task) != (self.roles.targets, self.roles.task):
            options = {name: value for name, value in self.recipe.options.items() if name != "response_weights"}
            fields = {"decision": Decision(), "options": options, "family": "auto", "family_options": {}} | fields
        self.edit_recipe(roles=roles, **fields)

    def set_decision(self, decision: Decision) -> None:
        """A decision needs no new fit, so it also applies at once to the selected model, if that has these classes."""
        self.edit_recipe(decision=decision)
        entry = self.entry
        same_target = entry is not None and entry.trained.recipe.roles.targets == self.roles.targets
        if entry and same_target and self.review and entry.trained.classes == self.review.classes:
            self._decide_for(entry, decision)

    def set_model_decision(self, decision: Decision) -> None:
        """For the selected model. It goes into the settings too, unless they have moved on to another target."""
        if entry := self.entry:
            if entry.trained.recipe.roles.targets == self.roles.targets:
                self.edit_recipe(decision=decision)
            self._decide_for(entry, decision)

    def _decide_for(self, entry: Entry, decision: Decision) -> None:
        validation = entry.validation and entry.validation.with_decision(decision)
        self.update_entry(self.entry_key, trained=entry.trained.with_decision(decision), validation=validation)

    def has_roles_of(self, recipe: Recipe) -> bool:
        """Whether the settings name the same columns and rows as a recipe that has been run, and so is settled."""
        from ppr_gui.state.roles import settles_to

        if self.review and self.review.roles == self.roles and not self.review.problem:
            return recipe.roles in (self.roles, self.review.settled)
        return settles_to(self.roles, recipe.roles)

    def has_settings_of(self, recipe: Recipe) -> bool:
        """Whether Fit would run this recipe again."""
        return self.has_roles_of(recipe) and replace(recipe, roles=self.roles) == self.recipe

    def set_review(self, review: Review) -> None:
        self.review = review
        self._announce(Change.REVIEW)

    def set_plan(self, plan: Plan) -> None:
        if plan != self.project.plan:
            self._edit(Change.PLAN, plan=plan)

    def set_test_file(self, path: Path | None) -> None:
        self.test_file = path
        self._announce(Change.PLAN)

    def set_comparison(self, comparison: Any) -> None:
        self._edit(Change.COMPARISON, comparison=comparison)

    def add_entry(self, trained: Trained, **results: Any) -> None:
        """Keep a new model, select it, and end the live fit."""
        from ppr.store import Entry

        entries = self.project.entries
        taken = {entry.name for entry in entries}
        name = next(name for n in count(len(entries) + 1) if (name := f"Model {n}") not in taken)
        self._keys.append(next(self._new_keys))
        self.live = None
        entries = (*entries, Entry(name, trained, **results))
        self._edit(Change.ENTRIES | Change.ENTRY | Change.LIVE, entries=entries, selected=len(entries) - 1)

    def update_entry(self, key: int | None, **fields: Any) -> None:
        """Replace fields of the model that had this `entry_key`, unless it has been deleted since."""
        if key is None or key not in self._keys:
            return
        entries, at = list(self.project.entries), self._keys.index(key)
        entries[at] = replace(entries[at], **fields)
        self._edit(Change.ENTRIES | (Change.ENTRY if key == self.entry_key else Change(0)), entries=tuple(entries))

    def remove_entry(self, key: int | None) -> None:
        if key is None or key not in self._keys:
            return
        position = self._keys.index(key)
        taken: list[Entry] = []  # as it was when last taken out, with any results that came after an undo
        self.history.perform(
            Step(
                f"deleting {self.project.entries[position].name}",
                undo=lambda: self._put_back(key, position, taken.pop()),
                redo=lambda: taken.append(self._take_out(key)),
            )
        )

    def _take_out(self, key: int) -> Entry:
        entries, position = list(self.project.entries), self._keys.index(key)
        entry = entries.pop(position)
        del self._keys[position]
        selected = max(position - 1, 0) if entries else None
        self._edit(Change.ENTRIES | Change.ENTRY, entries=tuple(entries), selected=selected)
        return entry

    def _put_back(self, key: int, position: int, entry: Entry) -> None:
        entries = list(self.project.entries)
        while any(entry.name == other.name for other in entries):
            entry = replace(entry, name=f"{entry.name} (restored)")
        entries.insert(position, entry)
        self._keys.insert(position, key)
        self._edit(Change.ENTRIES | Change.ENTRY, entries=tuple(entries), selected=position)

    def select_entry(self, position: int) -> None:
        """Looking at another model is no edit, so it leaves a saved project saved."""
        if position != self.project.selected:
            was_saved = not self.unsaved
            self._project = replace(self.project, selected=position)
            if was_saved:
                self._saved = self._project
            self._announce(Change.ENTRY)

    def select_rows(self, rows: Ints | None) -> None:
        self.rows = rows if rows is not None and len(rows) else None
        self._announce(Change.ROWS)

    def set_live(self, live: LiveFit | None) -> None:
        if live is not self.live:
            self.live = live
            self._announce(Change.LIVE)
