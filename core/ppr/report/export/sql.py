"""The model as one SQL query.

Terms become rows rather than columns, and long sums are nested in groups, so that wide and averaged models stay
within databases' limits on columns and on the depth of an expression. Each step is materialised, since a planner
that folded the steps together would repeat every projection many times.
"""

from collections.abc import Iterable, Sequence
from itertools import pairwise

from ppr import __version__
from ppr.data import unique_names
from ppr.data.wording import quote
from ppr.errors import InputError
from ppr.pipeline import Trained
from ppr.report.export.scorer import Plain, describe_scorer

GROUP = 20  # parts of a sum between two brackets
TRUTH = "CASE LOWER(CAST({} AS TEXT)) WHEN 'true' THEN 1 WHEN '1' THEN 1 WHEN 'false' THEN 0 WHEN '0' THEN 0 END"
HEADER = f"""\
-- A projection pursuit model, exported by PPR Workbench {__version__}. For SQLite 3.35 or later.
-- It returns every row of the table named in the first step, numbered, with the predictions added.
"""


def export_sql(trained: Trained, table: str = "data") -> str:
    scorer = describe_scorer(trained)
    row = unique_names([*(name.lower() for name in trained.recipe.roles.columns), "ppr_row"])[-1]
    cells = {"x": map(_read_number, scorer["numbers"]), "c": map(_read_category, scorer["categories"])}
    steps = {
        "ppr_rows": f"SELECT ROW_NUMBER() OVER () AS {row}, t.* FROM {_name(table)} AS t",
        "ppr_cells": _step("ppr_rows AS t", f"{row} AS ppr_row", **cells),
    }
    steps |= _term_steps(scorer) if scorer["terms"] else _flat_steps(scorer)
    if scorer["classes"]:
        steps |= _class_steps(scorer["classes"], scorer["softmax"])
        outputs = _class_outputs(scorer["classes"])
    else:
        outputs = [_response(f"r.s{k}", response) for k, response in enumerate(scorer["responses"])]
    body = ",\n".join(f"{name} AS MATERIALIZED (\n  {query}\n)" for name, query in steps.items())
    joined = f"ppr_rows AS t JOIN {list(steps)[-1]} AS r ON r.ppr_row = t.{row}"
    query = f"{HEADER}WITH {body}\nSELECT {_list(['t.*', *outputs])}\nFROM {joined}\nORDER BY r.ppr_row;\n"
    if "\0" in query:
        name = next(line for line in query.splitlines() if "\0" in line).strip()
        raise InputError(f"SQL cannot hold the zero character that is in one of the names: {quote(ascii(name))}.")
    return query


def _flat_steps(scorer: Plain) -> dict[str, str]:
    return {"ppr_scores": _step("ppr_cells", s=map(repr, scorer["intercept"]))}


def _term_steps(scorer: Plain) -> dict[str, str]:
    numbers, categories, terms = scorer["numbers"], scorer["categories"], scorer["terms"]
    projections = "".join(f"\n    WHEN {m} THEN {_projection(scorer, m)}" for m in range(len(terms)))
    coefficients = ", ".join(f"b{k}" for k in range(len(scorer["intercept"])))
    ends = [[m, term["knots"][0], term["knots"][-1], *term["coefficients"]] for m, term in enumerate(terms)]
    pieces = [
        [m, start, stop, *cubic]
        for m, term in enumerate(terms)
        for start, stop, cubic in zip(term["knots"], [*term["knots"][1:-1], 1e300], term["cubics"], strict=False)
    ]
    scores = _list(f"{mean!r} + SUM(b{k} * f) AS s{k}" for k, mean in enumerate(scorer["intercept"]))
    return {
        "ppr_inputs": _step(
            "ppr_cells",
            x=(_scaled(f"x{j}", number) for j, number in enumerate(numbers)),
            c=(f"c{j}" for j in range(len(categories))),
        ),
        f"ppr_terms(term, low, high, {coefficients})": _values(ends),
        "ppr_pieces(term, start, stop, c0, c1, c2, c3)": _values(pieces),
        "ppr_projections": f"SELECT ppr_row, term, low, high, CASE term{projections}\n  END AS z\n"
        "  FROM ppr_inputs CROSS JOIN ppr_terms",
        "ppr_clipped": f"SELECT ppr_row, term, {_clip('z', 'low', 'high')} AS z FROM ppr_projections",
        "ppr_ridges": "SELECT ppr_row, p.term, c0 + (z - start) * (c1 + (z - start) * (c2 + (z - start) * c3)) AS f\n"
        "  FROM ppr_clipped AS p CROSS JOIN ppr_pieces AS c WHERE c.term = p.term AND z >= start AND z < stop",
        "ppr_scores": f"SELECT ppr_row,\n    {scores}\n  FROM ppr_ridges JOIN ppr_terms USING (term) GROUP BY ppr_row",
    }


def _read_number(number: Plain) -> str:
    """The cell as a number, or NULL. The table's prefix makes a wrong name an error rather than a string."""
    cell = f"t.{_name(number['name'])}"
    if number["type"] == "date":
        return f"(strftime('%s', {cell}) + (strftime('%f', {cell}) - strftime('%S', {cell}))) / 86400.0"
    if number["type"] == "boolean":
        return TRUTH.format(cell)
    value = f"CAST({cell} AS DOUBLE PRECISION)"  # alone, this would read any text as zero
    return f"CASE WHEN {value} = {cell} AND ABS({value}) <= 1.79e308 THEN {value} END"


def _scaled(value: str, number: Plain) -> str:
    """NULL stays NULL, so that a projection can tell a gap."""
    if number["transform"] == "log":
        value = f"CASE WHEN {value} > 0 THEN LN({value}) END"
    elif number["transform"] == "sqrt":
        value = f"CASE WHEN {value} >= 0 THEN SQRT({value}) END"
    return f"({_clip(value, number['lower'], number['upper'])} - ({number['centre']!r})) / {number['scale']!r}"


def _read_category(category: Plain) -> str:
    """The cell's position among the effects."""
    cell, levels = f"t.{_name(category['name'])}", category["levels"]
    text = f"CAST({cell} AS TEXT)"
    if category["type"] == "boolean":
        value, levels = TRUTH.format(cell), [int(level == "true") for level in levels]
    else:
        value = _read_number(category) if category["type"] == "number" else text
    rest = f"CASE WHEN COALESCE({text}, '') = '' THEN {category['missing']} ELSE {category['other']} END"
    slots = {level: slot for slot, level in enumerate(levels)} | category["unpadded"]
    known = "".join(f" WHEN {_literal(level)} THEN {slot}" for level, slot in slots.items())
    return f"CASE {value}{known} ELSE {rest} END" if levels else rest


def _projection(scorer: Plain, m: int) -> str:
    parts = []
    for j, number in enumerate(scorer["numbers"]):
        fill = (min(max(number["fill"], number["lower"]), number["upper"]) - number["centre"]) / number["scale"]
        parts.append(f"{number['weights'][m]!r} * COALESCE(x{j}, {fill!r})")
        if "if_missing" in number:
            parts.append(f"CASE WHEN x{j} IS NULL THEN {number['if_missing'][m]!r} ELSE {number['if_known'][m]!r} END")
    for j, category in enumerate(scorer["categories"]):
        cases = "".join(f" WHEN {slot} THEN {effects[m]!r}" for slot, effects in enumerate(category["effects"]))
        parts += [f"CASE c{j}{cases} END"] if cases else []
    return _sum(parts, "\n      + ")


def _response(score: str, response: Plain) -> str:
    restored = {
        None: score,
        "log": f"EXP({_clip(score, -700.0, 700.0)})",
        "sqrt": f"CASE WHEN {score} > 0 THEN {score} * {score} ELSE 0.0 END",
    }
    return f"{restored[response['transform']]} AS {_name(response['column'])}"


def _class_steps(rule: Plain, softmax: bool) -> dict[str, str]:
    """Each step turns the columns s0, s1, ... of the one before it into its own."""
    classes = range(len(rule["labels"]))
    columns = [f"s{k}" for k in classes]
    top = f"(SELECT MAX(s) FROM ({' UNION ALL '.join(f'SELECT {s} AS s' for s in columns)}) AS logits)"
    centred, odds = [f"{s} - {top}" for s in columns], [f"EXP({_clip(s, -600.0, 0.0)})" for s in columns]
    shares = [f"{s} / ({_sum(columns)})" for s in columns]
    changes = {"ppr_centred_sums": centred, "ppr_raw_odds": odds, "ppr_raw_shares": shares} if softmax else {}
    if rule["classifier"] == "calibrated":
        numbers = zip(columns, rule["bias"], rule["linear"], rule["curved"], rule["softness"], strict=True)
        logits = [f"{a!r} + {b!r} * {s} + {c!r} * ASINH({s} / {softness!r})" for s, a, b, c, softness in numbers]
        changes |= {"ppr_logits": logits, "ppr_centred_logits": centred, "ppr_odds": odds}
    else:
        changes["ppr_odds"] = [_clip(s, rule["floor"], 1e300) for s in columns]
    changes["ppr_priors"] = [f"{prior!r} * {s}" for prior, s in zip(rule["odds"], columns, strict=True)]
    sources = ["ppr_scores", *changes]
    steps = {name: _step(source, s=changes[name]) for source, name in pairwise(sources)}
    steps["ppr_probabilities"] = _step(sources[-1], p=shares)
    costs = rule["costs"]
    risks = (_sum([f"p{a} * {costs[a][k]!r}" for a in classes]) if costs else f"-p{k}" for k in classes)
    steps["ppr_risks"] = _step("ppr_probabilities", p=(f"p{k}" for k in classes), risk=risks)
    return steps


def _class_outputs(rule: Plain) -> list[str]:
    labels = dict(enumerate(map(_literal, rule["labels"])))
    cases = []
    if rule["threshold"] is not None:
        cases.append(f"WHEN r.p{rule['positive']} >= {rule['threshold']!r} THEN {labels.pop(rule['positive'])}")
    for k, label in labels.items():
        least = " AND ".join(f"r.risk{k} <= r.risk{later}" for later in labels if later > k)
        cases.append(f"WHEN {least} THEN {label}" if least else f"ELSE {label}")
    probabilities = [f"r.p{k} AS {_name(column)}" for k, column in enumerate(rule["columns"])]
    return [f'CASE {" ".join(cases)} END AS "prediction"', *probabilities]


def _step(source: str, row: str = "ppr_row", /, **columns: Iterable[str]) -> str:
    """Select the row's number and the expressions, which are named by their keyword and position."""
    named = [f"{value} AS {prefix}{j}" for prefix, values in columns.items() for j, value in enumerate(values)]
    return f"SELECT {_list([row, *named])}\n  FROM {source}"


def _sum(parts: Sequence[str], plus: str = " + ") -> str:
    if len(parts) <= GROUP:
        return plus.join(parts)
    return _sum([f"({plus.join(parts[start : start + GROUP])})" for start in range(0, len(parts), GROUP)], plus)


def _clip(value: str, low: str | float, high: str | float) -> str:
    return f"CASE WHEN {value} < {low} THEN {low} WHEN {value} > {high} THEN {high} ELSE {value} END"


def _values(rows: Iterable[Sequence[float]]) -> str:
    return "VALUES " + _list(f"({', '.join(map(repr, row))})" for row in rows)


def _list(items: Iterable[str]) -> str:
    return ",\n    ".join(items)


def _name(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def _literal(value: str | float) -> str:
    return "'" + value.replace("'", "''") + "'" if isinstance(value, str) else repr(value).replace("inf", "9e999")
