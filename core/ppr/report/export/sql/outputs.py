"""From a learner's sums to the columns that the query adds: links, trends, bounds, exposure and decisions."""

from ppr.family.links import LARGEST_LOG, LARGEST_LOGIT, TINY
from ppr.report.export.learners import Plain
from ppr.report.export.sql.cells import Cells
from ppr.report.export.sql.features import features
from ppr.report.export.sql.query import Query, case, clip, number, total
from ppr.report.export.sql.sums import sums

LEAST_LOG = -600.0  # PostgreSQL raises an error where a number would be too small to hold


def outputs(cells: Cells) -> dict[str, str]:
    """The added columns, by name."""
    scorer, query = cells.scorer, cells.query
    x = features(cells)
    exposure = None if scorer["exposure"] is None else cells.values(scorer["exposure"])
    ahead = [query.let(f"{x[trend['feature']]} - {number(trend['last'])}") for trend in scorer["trends"]]
    for trend in scorer["trends"]:
        x[trend["feature"]] = query.let(clip(str(x[trend["feature"]]), None, trend["last"]))
    link, values = scorer["learner"]["link"], sums(query, scorer["learner"], x)
    values = _softmax(cells, values) if link == "softmax" else [_mean(query, link, value) for value in values]
    if scorer["classes"]:
        return _classes(cells, scorer["classes"], values)
    for trend, time in zip(scorer["trends"], ahead, strict=True):
        for k, slope in enumerate(trend["slopes"]):
            moved = query.let(f"{_linked(trend['link'], values[k])} + {number(slope)} * {time}")
            values[k] = query.let(case([(f"{time} > 0", _mean(query, trend["link"], moved))], values[k]))
    return {
        response["column"]: _restore(query, response, value, exposure)
        for response, value in zip(scorer["responses"], values, strict=True)
    }


def _mean(query: Query, link: str, value: str) -> str:
    if link == "log":
        return query.let(f"EXP({clip(value, -LARGEST_LOG, LARGEST_LOG)})")
    if link == "logit":
        return query.let(f"1 / (1 + EXP(-{clip(value, -LARGEST_LOGIT, LARGEST_LOGIT)}))")
    return value


def _linked(link: str, mean: str) -> str:
    log, log_of_rest = (f"LN({clip(value, TINY, None)})" for value in (mean, f"(1 - {mean})"))
    return {"identity": mean, "log": log, "logit": f"{log} - {log_of_rest}"}[link]


def _restore(query: Query, response: Plain, value: str, exposure: str | None) -> str:
    value = query.let(clip(value, response["lower"], response["upper"]))
    if exposure:
        return case([(f"{exposure} >= 0", f"{value} * {exposure}")])
    if response["transform"] == "log":
        return f"EXP({clip(value, -700, 700)})"
    return case([(f"{value} > 0", f"{value} * {value}")], "0e0") if response["transform"] == "sqrt" else value


def _softmax(cells: Cells, logits: list[str]) -> list[str]:
    top = cells.query.let(f"{cells.dialect.greatest}({', '.join(logits)})")
    return _shares(cells.query, [f"EXP({clip(f'({logit} - {top})', LEAST_LOG, None)})" for logit in logits])


def _shares(query: Query, parts: list[str]) -> list[str]:
    parts = [query.let(part) for part in parts]
    whole = query.let(total(parts))
    return [query.let(f"{part} / {whole}") for part in parts]


def _classes(cells: Cells, rule: Plain, scores: list[str]) -> dict[str, str]:
    query = cells.query
    if rule["classifier"] == "calibrated":
        logits = []
        for k, score in enumerate(scores):
            bias, linear, curved, softness = (number(rule[key][k]) for key in ("bias", "linear", "curved", "softness"))
            logits.append(query.let(f"{bias} + {linear} * {score} + {curved} * ASINH({score} / {softness})"))
        scores = _softmax(cells, logits)
    elif rule["classifier"] == "largest_score":
        scores = [clip(score, rule["floor"], None) for score in scores]
    chances = _shares(query, [f"{number(odds)} * {score}" for odds, score in zip(rule["odds"], scores, strict=True)])
    return {"prediction": _decision(cells, rule, chances), **dict(zip(rule["columns"], chances, strict=True))}


def _decision(cells: Cells, rule: Plain, chances: list[str]) -> str:
    """The first class of least expected cost, unless a threshold rules."""
    labels = {
        k: cells.dialect.literal(label) if isinstance(label, str) else str(label)
        for k, label in enumerate(rule["labels"])
    }
    risks = [f"-{chance}" for chance in chances]
    if rule["costs"]:
        by_choice = zip(*rule["costs"], strict=True)
        risks = [total([f"{p} * {number(cost)}" for p, cost in zip(chances, own, strict=True)]) for own in by_choice]
    risks = [cells.query.let(risk) for risk in risks]
    branches = []
    if rule["threshold"] is not None:
        branches.append((f"{chances[rule['positive']]} >= {number(rule['threshold'])}", labels.pop(rule["positive"])))
    *others, last = labels
    for k in others:
        branches.append((" AND ".join(f"{risks[k]} <= {risks[later]}" for later in labels if later > k), labels[k]))
    return case(branches, labels[last])
