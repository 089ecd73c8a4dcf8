"""A learner's sums, one for each output, from its features."""

from collections.abc import Iterator

import numpy as np

from ppr.report.export.learners import Plain
from ppr.report.export.sql.features import BySlot, Feature
from ppr.report.export.sql.query import Query, as_double, case, clip, number, total

BATCH_COLUMNS = 200  # terms are added a batch at a time, so that an average of many fits keeps within the column limit


def sums(query: Query, learner: Plain, x: list[Feature]) -> list[str]:
    term_parts = {"ridges": _ridge, "hinges": _product, "trees": _tree}[learner["kind"]]
    running = [number(level) for level in learner["intercept"]]
    for batch in _batches(learner):
        parts = [term_parts(query, learner, term, x) for term in batch]
        for k, before in enumerate(running):
            running[k] = query.let(as_double(total([before, *(part[k] for part in parts if k in part)])))
        query.wait()
    if "limits" in learner:
        return [query.let(clip(value, *ends)) for value, *ends in zip(running, *learner["limits"], strict=True)]
    return running


def _batches(learner: Plain) -> Iterator[list[Plain]]:
    batch: list[Plain] = []
    shapes: set[int] = set()
    for term in learner["terms"]:
        if len(batch) + len(shapes) >= BATCH_COLUMNS:
            yield batch
            batch, shapes = [], set()
        batch.append(term)
        shapes.update(j for j in term.get("weights", ()) if "curve" in learner["inputs"][j])
    yield batch


def _column(query: Query, feature: Feature) -> str:
    return query.let(feature.sql) if isinstance(feature, BySlot) else feature


def _times(value: str, coefficients: list[float]) -> dict[int, str]:
    return {k: value if b == 1 else f"{number(b)} * {value}" for k, b in enumerate(coefficients) if b}


def _ridge(query: Query, learner: Plain, term: Plain, x: list[Feature]) -> dict[int, str]:
    parts = [number(term["bias"])] if term["bias"] else []
    effects: dict[str, np.ndarray] = {}
    for j, weight in term["weights"].items():
        own = learner["inputs"][j]
        feature = x[own["feature"]]
        if "curve" in own:
            parts.append(f"{number(weight)} * {_curve(query, own['curve'], _column(query, feature))}")
        elif isinstance(feature, BySlot):
            lower, upper = (
                end if own[key] is None else own[key] for key, end in (("lower", -np.inf), ("upper", np.inf))
            )
            scaled = (np.clip(feature.values, lower, upper) - own["centre"]) / own["scale"]
            effects[feature.slot] = effects.get(feature.slot, 0.0) + weight * scaled
        else:
            held = clip(feature, own["lower"], own["upper"])
            scaled_value = query.let(f"({held} - {number(own['centre'])}) / {number(own['scale'])}")
            parts.append(f"{number(weight)} * {scaled_value}")
    parts += [BySlot(slot, values).sql for slot, values in effects.items()]
    return _times(_curve(query, term["curve"], query.let(as_double(total(parts)))), term["coefficients"])


def _curve(query: Query, curve: Plain | str, z: str) -> str:
    if isinstance(curve, str):
        return z if curve == "line" else query.let(f"1 / (1 + EXP(-{clip(z, -700, 700)}))")
    knots = curve["knots"]
    z = query.let(clip(z, knots[0], knots[-1]))
    cubics = []
    for knot, (c0, c1, c2, c3) in zip(knots, curve["cubics"], strict=False):
        t = f"({z} - {number(knot)})"
        cubics.append(f"{number(c0)} + {t} * ({number(c1)} + {t} * ({number(c2)} + {t} * {number(c3)}))")
    before = [f"{z} < {number(knot)}" for knot in knots[1:-1]]
    return query.let(case(zip(before, cubics, strict=False), cubics[-1]))


def _product(query: Query, learner: Plain, term: Plain, x: list[Feature]) -> dict[int, str]:
    hinges = []
    for j, knot, sign in term["hinges"]:
        value = query.let(clip(_column(query, x[j]), *learner["bounds"][j]))
        high, low = (value, number(knot)) if sign > 0 else (number(knot), value)
        hinges.append(case([(f"{high} > {low}", f"{high} - {low}")], "0e0"))
    return _times(query.let(" * ".join(hinges)), term["coefficients"])


def _tree(query: Query, learner: Plain, tree: Plain, x: list[Feature]) -> dict[int, str]:
    """With the leaves listed from left to right, each needs only the tests at which its path went left."""
    leaves: list[tuple[str, int]] = []
    waiting: list[tuple[int, list[str]]] = [(0, [])]
    while waiting:
        node, tests = waiting.pop()
        if tree["left"][node] < 0:
            leaves.append((" AND ".join(tests), node))
            continue
        test = f"{_column(query, x[tree['feature'][node]])} <= {number(tree['threshold'][node])}"
        waiting += [(tree["right"][node], tests), (tree["left"][node], [*tests, test])]
    *tested, (_, last) = leaves
    values, outputs = tree["value"], tree["outputs"]
    if len(outputs) == 1:
        return {outputs[0]: case([(tests, number(values[node][0])) for tests, node in tested], number(values[last][0]))}
    leaf = query.let(case([(tests, str(node)) for tests, node in tested], str(last)))
    return {
        output: case([(str(node), number(values[node][k])) for _, node in leaves], of=leaf)
        for k, output in enumerate(outputs)
    }
