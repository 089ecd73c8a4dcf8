"""Rows with their observed outcomes, ready to be split."""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from ppr.arrays import Floats, Ints
from ppr.data import Encoder, Roles
from ppr.data.variables import labels_like, positions
from ppr.errors import InputError
from ppr.pipeline import encode, group_codes, prepare
from ppr.pipeline.copies import find_copies


@dataclass(frozen=True, eq=False)
class Cases:
    """Nothing here is learned from the predictors: each fold encodes those for itself."""

    frame: pl.DataFrame
    roles: Roles
    rows: Ints  # positions in the user's table
    observed: np.ndarray  # each row's position in `names`, or rows by responses on the model's scale
    w: Floats
    groups: Ints | None
    names: tuple[str, ...]  # of the classes or responses

    @classmethod
    def of(cls, frame: pl.DataFrame, roles: Roles) -> "Cases":
        used, rows, roles = prepare(frame, roles)
        target = _target_encoder(used, roles)
        if len(target.classes) == 1:
            raise InputError(f"There is only one class to learn from, {target.outputs[0]!r}. Two or more are needed.")
        observed = target.labels(used) if target.classes else target.y(used)
        return cls(used, roles, rows, observed, target.weights(used), _groups(used, roles), target.outputs)

    @property
    def classes(self) -> tuple[str, ...]:
        return self.names if self.roles.task == "classification" else ()

    def __len__(self) -> int:
        return len(self.rows)

    def take(self, keep: Ints) -> "Cases":
        groups = None if self.groups is None else self.groups[keep]
        rows, observed, w = self.rows[keep], self.observed[keep], self.w[keep]
        return replace(self, frame=self.frame[keep], rows=rows, observed=observed, w=w, groups=groups)

    def test_cases(self, test: pl.DataFrame) -> "Cases":
        """The rows of another table. It may lack the weight and the group, and hold classes that these rows do not."""
        roles = self.roles
        weight, group = (name if name in test.columns else None for name in (roles.weight, roles.group))
        scored = {*roles.targets, *roles.predictors}
        kinds = {name: kind for name, kind in roles.kinds.items() if name in scored}
        transforms = {name: transform for name, transform in roles.transforms.items() if name in roles.targets}
        roles = replace(roles, weight=weight, group=group, kinds=kinds, transforms=transforms, excluded_rows=())
        try:
            used, rows, roles = prepare(test, roles)
        except InputError as error:
            raise InputError(f"In the test table: {error}") from error
        target, names = replace(_target_encoder(self.frame, self.roles), weight=weight), self.names
        if self.classes:
            labels = labels_like(used[roles.targets[0]], target.targets[0].type)
            names += tuple(sorted(set(labels.unique()) - set(names)))
        observed = positions(labels, names) if self.classes else target.y(used)
        if not np.isfinite(observed).all():
            raise InputError("In the test table, the target has values that are not numbers.")
        return Cases(used, roles, rows, observed, target.weights(used), group_codes(used, roles), names)


def _groups(used: pl.DataFrame, roles: Roles) -> Ints | None:
    """Without a group column, the copies of a row are a group: one held out while another trains would be a leak."""
    if roles.group is None and used[[*roles.targets, *roles.predictors]].hash_rows().n_unique() < used.height:
        copies = find_copies(encode(used, roles)[1])
        return copies and copies.together
    return group_codes(used, roles)


def _target_encoder(used: pl.DataFrame, roles: Roles) -> Encoder:
    return Encoder.fit(used, replace(roles, predictors=roles.predictors[:1]))
