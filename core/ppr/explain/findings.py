"""The sentences that open an explanation: what matters, which way, and by how much in the target's units."""

from collections.abc import Mapping, Sequence

import numpy as np

from ppr.arrays import Bools, Floats
from ppr.data.calendar import DAYS_A_YEAR
from ppr.data.wording import count, listing
from ppr.explain.facets import ORDINARY_DAY
from ppr.explain.predictors import Predictor
from ppr.explain.probe import Probe
from ppr.explain.scales import rough
from ppr.explain.tied import group_name
from ppr.family import LINKS
from ppr.task import Task

MOST_SENTENCES = 5
SLIGHT = 0.01  # a predictor with less than this share of the top importance gets no sentence
MOST_TOGETHER = 4  # more predictors in step, as in a spectrum, act through their differences
MOST_CANDIDATES = 12  # the predictors that are asked whether they change another's effect
ROUNDING = 1e-9  # of a prediction; a smaller change is no effect
STEPS = 25
TAIL = 0.05  # of the rows at each end; a sentence is about the rest
ONE_WAY = 0.75  # a curve whose ends differ by this share of its range is read as rising or falling
BULK, NARROW = 0.7, 0.45  # and as bent, if this share of its change falls within this share of its width
UNEVEN = 0.5  # effects whose standard deviation over the rows is this share of their mean depend on something
EXPLAINED = 0.4  # and that is named if it accounts for this share of their variance
BINS = 8  # in which another predictor is cut, to see whether it does
SURE = 0.001  # probabilities nearer to 0 or 1 would swamp a comparison of log odds
_UNITS: dict[str, dict[str, float]] = {
    "date": {"year": DAYS_A_YEAR, "month": DAYS_A_YEAR / 12, "week": 7, "day": 1},
    "clock": {"hour": 3600, "minute": 60},
}

Group = tuple[Predictor, ...]  # a predictor, and then any that move in step with it


def effect_sentences(probe: Probe, importance: Mapping[Group, float], task: Task) -> list[str]:
    """A sentence for each of the few predictors that matter most, and then one on the rest."""
    ranked = sorted(importance, key=lambda group: -importance[group])
    least = SLIGHT * max(0.0, *importance.values())
    told = {}
    for group in (group for group in ranked[:MOST_SENTENCES] if importance[group] > least):
        task.check()
        others = [other[0] for other in ranked[:MOST_CANDIDATES] if other is not group]
        if sentence := _effect_sentence(probe, group, others):
            told[group] = f"\N{BULLET} {sentence}"
    if not told:
        return ["No predictor makes a difference to this model."]
    rest = ["Each is an average over the rows, with the other predictors held still."]
    if lesser := sum(len(group) for group in ranked if importance[group] and group not in told):
        rest.append(f"{count(lesser, 'other predictor')} {'matter' if lesser > 1 else 'matters'} less.")
    if unused := [predictor.name for group in ranked if not importance[group] for predictor in group]:
        rest.append(f"The model does not use {listing(unused) if len(unused) < 4 else f'the other {len(unused):,}'}.")
    return [*told.values(), " ".join(rest)]


def _effect_sentence(probe: Probe, group: Group, others: Sequence[Predictor]) -> str | None:
    """`others` are the predictors that may be named as changing the effect. None if there is no effect to tell."""
    if len(group) > MOST_TOGETHER:
        return f"{group_name(group)} move almost in step, and act together: no one of them has an effect of its own."
    predictor, *following = group
    grid = _telling_positions(probe, predictor)
    each_row = probe.each_row(predictor, grid, following)
    curve = probe.scale.place(probe.mean(each_row))
    if predictor.has_gaps:
        gap = probe.scale.place(probe.mean(probe.each_row(predictor, np.array([np.nan]))))[0] - curve.mean()
        if abs(gap) > np.ptp(curve) + ROUNDING * np.abs(curve).max():
            return f"{predictor.name} missing rather than known: about {probe.scale.in_words(gap)}."
    if np.ptp(curve) <= ROUNDING * np.abs(curve).max():
        return None
    change, effect, where = _change(predictor, grid, curve, probe.label)
    names = listing([each.name for each in following])
    along = f" This includes {names}, which {'move' if following[1:] else 'moves'} with it." if following else ""
    # On probabilities every effect is uneven, so they are compared as log odds.
    is_probability = probe.scale.kind == "points"
    placed = LINKS["logit"].apply(each_row.clip(SURE, 1 - SURE)) if is_probability else probe.scale.place(each_row)
    uneven = _what_changes_it(placed[curve.argmax()] - placed[curve.argmin()], probe.few_rows, others)
    return f"{change}: about {probe.scale.in_words(effect)}{where}.{uneven}{along}"


def _telling_positions(probe: Probe, predictor: Predictor) -> Floats:
    """The usual ones; or, where nearly all rows have one level, that and the level that differs most from it."""
    positions, typical = predictor.decode(probe.x), predictor.position(predictor.typical)
    has_norm = predictor.typical == ORDINARY_DAY or np.mean(positions == typical) >= 1 - TAIL
    if not (predictor.levels and has_norm):
        return predictor.usual(positions, STEPS, TAIL)
    grid = predictor.grid(positions, STEPS)
    means = probe.mean(probe.each_row(predictor, np.append(grid, typical)))
    return np.unique([typical, grid[np.abs(means[:-1] - means[-1]).argmax()]])


def _change(predictor: Predictor, grid: Floats, curve: Floats, subject: str) -> tuple[str, float, str]:
    """A telling change of the predictor in words, its effect, and any remark on where that happens."""
    name, label = predictor.name, predictor.label_at
    if len(grid) == 2:
        usual = int(grid[1] == predictor.position(predictor.typical))
        return (
            f"{name} = {label(grid[1 - usual])} rather than {label(grid[usual])}",
            curve[1 - usual] - curve[usual],
            "",
        )
    net, span = curve[-1] - curve[0], float(np.ptp(curve))
    if predictor.levels or abs(net) < ONE_WAY * span:
        aside = ", leaving rare levels aside" if len(grid) < len(predictor.levels) else ""
        lowest, highest = label(grid[curve.argmin()]), label(grid[curve.argmax()])
        return f"{name} from {lowest}, where {subject} is lowest, to {highest}, where it is highest", span, aside
    width = grid[-1] - grid[0]
    done = (curve - curve[0]) / net
    widths = np.where(done - done[:, None] >= BULK, np.abs(grid - grid[:, None]), np.inf)
    start, end = sorted(np.unravel_index(widths.argmin(), widths.shape))
    if widths.min() > NARROW * width:
        step, words = _step(predictor, grid)
        return words, net * step / width, ""
    where = f"between {label(grid[start])} and {label(grid[end])}"
    if start == 0 or end == len(grid) - 1:
        below, above = ("before", "after") if predictor.kind == "date" else ("below", "above")
        where = f"{below} {label(grid[end])}" if start == 0 else f"{above} {label(grid[start])}"
    return f"{name} from {label(grid[0])} to {label(grid[-1])}", net, f", most of it {where}"


def _step(predictor: Predictor, grid: Floats) -> tuple[float, str]:
    """A round step that fits at least twice into the usual range, and its words."""
    half = (grid[-1] - grid[0]) / 2
    for unit, size in _UNITS.get(predictor.kind, {}).items():
        if size <= half:
            more = "more" if predictor.variable.type == "duration" else "later in"
            return size, f"One {unit} {more} {predictor.name}"
    step = max(10.0 ** np.floor(np.log10(half)), float((grid % 1 == 0).all()))
    return step, f"{rough(step)} more {predictor.name}"


def _what_changes_it(effects: Floats, x: Floats, others: Sequence[Predictor]) -> str:
    """Another sentence, where the effect is far from the same in every row."""
    if effects.std() <= UNEVEN * abs(effects.mean()):
        return ""
    positions = {other: other.decode(x) for other in others}
    splits = [
        (np.corrcoef(rows, effects)[0, 1], other.name, inside, outside)
        for other in others
        for rows, inside, outside in _halves(other, positions[other])
        if 0 < rows.sum() < len(rows)
    ]
    related, name, inside, outside = max(splits, key=lambda split: abs(split[0]), default=(0, "", "", ""))
    if related**2 > EXPLAINED:
        return f" It is stronger where {name} is {inside if related > 0 else outside}."
    shares = {other.name: _share_by_bin(positions[other], effects) for other in others}
    if shares and max(shares.values()) > EXPLAINED:
        return f" It depends on {max(shares, key=shares.__getitem__)}."
    return " That average hides large differences between rows." if effects.std() > abs(effects.mean()) else ""


def _halves(predictor: Predictor, positions: Floats) -> list[tuple[Bools, str, str]]:
    """Ways to split the rows in two, with words for each side."""
    present, label = np.unique(positions[np.isfinite(positions)]), predictor.label_at
    if len(present) == 2:
        return [(positions == present[1], label(present[1]), label(present[0]))]
    if predictor.levels:
        return [(positions == at, label(at), f"not {label(at)}") for at in present]
    cuts = np.nanquantile(positions, [0.25, 0.5, 0.75], method="nearest") if len(present) else present
    return [(positions > cut, f"above {label(cut)}", f"{label(cut)} or less") for cut in cuts]


def _share_by_bin(positions: Floats, effects: Floats) -> float:
    """The share of the effects' variance that lies between runs of neighbouring positions, less what luck gives."""
    bins = np.array_split(effects[np.argsort(positions, kind="stable")], min(BINS, len(effects)))
    between = sum(len(part) * (part.mean() - effects.mean()) ** 2 for part in bins) / len(effects)
    return float(between / effects.var() - BINS / len(effects))
