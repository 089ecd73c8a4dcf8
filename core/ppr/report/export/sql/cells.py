"""The table's columns, and those derived from them, as numbers or as slots of a category."""

from dataclasses import dataclass
from typing import Any

from ppr.data.variables import PUNCTUATION, SPACES
from ppr.report.export.learners import Plain
from ppr.report.export.scorer import LOOSE_TRUTHS, TRUTHS
from ppr.report.export.sql.dialects import Dialect
from ppr.report.export.sql.query import Query, as_double, case, name, number

LARGEST = "1.79e308"
# PostgreSQL raises an error where numpy gives zero, infinity or NaN, so a function is asked only where it is defined.
OPERATIONS = {
    "log": "CASE WHEN {0} > 0 THEN LN({0}) END",
    "log1p": "CASE WHEN ABS({0}) < 1e-8 THEN {0} WHEN {0} > -1 THEN LN(1 + {0}) * ({0} / ((1 + {0}) - 1)) END",
    "log10": "CASE WHEN {0} > 0 THEN LOG10({0}) END",
    "exp": "CASE WHEN {0} < -700 THEN 0e0 WHEN {0} < 709.78e0 THEN EXP({0}) END",
    "sqrt": "CASE WHEN {0} >= 0 THEN SQRT({0}) END",
    "abs": "ABS({0})",
    "floor": "FLOOR({0})",
    "ceil": "CEIL({0})",
    "sin": "SIN({0})",
    "cos": "COS({0})",
    "negative": "-{0}",
    "minimum": "CASE WHEN {0} < {1} THEN {0} WHEN {0} >= {1} THEN {1} END",
    "maximum": "CASE WHEN {0} > {1} THEN {0} WHEN {0} <= {1} THEN {1} END",
    "add": "{0} + {1}",
    "subtract": "{0} - {1}",
    "multiply": "{0} * {1}",
    "divide": "{0} / NULLIF({1}, 0)",
    "power": "CASE WHEN {0} = 0 THEN CASE WHEN {1} > 0 THEN 0e0 WHEN {1} = 0 THEN 1e0 END "
    "WHEN {0} < 0 AND {1} <> FLOOR({1}) THEN NULL WHEN {1} * LN(ABS({0})) < -700 THEN 0e0 "
    "WHEN {1} * LN(ABS({0})) < 709.78e0 THEN POWER({0}, {1}) END",
}
COMPARISONS = {"less": "<", "less_equal": "<=", "greater": ">", "greater_equal": ">=", "equal": "=", "not_equal": "<>"}
OPERATIONS |= {
    key: f"CASE {{0}} {sign} {{1}} WHEN TRUE THEN 1e0 WHEN FALSE THEN 0e0 END" for key, sign in COMPARISONS.items()
}


@dataclass(frozen=True)
class Cells:
    scorer: Plain
    dialect: Dialect
    query: Query

    def values(self, column: str) -> str:
        """A finite number, or NULL for a gap. Dates count days from 1970, and times and durations count seconds."""
        if column in self.scorer["derived"]:
            return self._evaluate(self.scorer["derived"][column])
        dialect, let, kind = self.dialect, self.query.let, self.scorer["types"][column]
        cell = f"t.{name(column)}"  # the table's prefix makes a wrong name an error rather than a string
        text = let(dialect.trimmed(cell, kind))
        if kind in ("time", "duration"):
            value = self._seconds(let(f"LOWER({text})"), column in self.scorer["minutes_first"])
        elif kind == "date":
            value = case([(dialect.holds(text, "^[0-9][0-9][0-9][0-9]-[0-9][0-9]-[0-9][0-9]"), dialect.days(text))])
        else:
            value = dialect.number(text)
        # A word is a gap. A cell such as 1,5 or 12% is no gap, and only the app's reader could read it.
        truths = (LOOSE_TRUTHS if kind == "boolean" else TRUTHS).items()
        word = case([(f"'{word}'", number(truth)) for word, truth in truths], of=f"LOWER({text})")
        unread = case([(dialect.holds(text, "[0-9]"), dialect.fail(dialect.message(column, text)))], word)
        gaps = self._listed([gap for gap in self.scorer["gaps"] if any(map(str.isdigit, gap))])
        read = let(case([(f"{dialect.text(text)} NOT IN ({gaps})", f"COALESCE({value}, {unread})")]))
        codes = ", ".join(map(number, self.scorer["codes"])) if kind == "number" else ""
        return let(case([(f"ABS({read}) <= {LARGEST}" + f" AND {read} NOT IN ({codes})" * bool(codes), read)]))

    def slot(self, category: Plain) -> str:
        gap, unseen = str(category["missing"]), str(category["unseen"])
        if not category["text"]:
            value = self.values(category["name"])
            known = case([(number(level), str(slot)) for level, slot in category["slots"].items()], unseen, of=value)
            return self.query.let(case([(f"{value} IS NULL", gap)], known))
        text = self.query.let(self.dialect.label(f"t.{name(category['name'])}"))
        exact = self.query.let(case([(f"{text} IS NULL", gap)], self._look_up(text, category["slots"])))
        # The rest sees only the cells that were not found as they stand.
        trimmed = self.query.let(case([(f"{exact} IS NULL", self.dialect.trim(text))]))
        gaps = [spelling for spelling in self.scorer["gaps"] if spelling not in category["slots"]]
        slots = [
            exact,
            self._look_up(trimmed, category["slots"]),
            case([(f"{trimmed} IN ({self._listed(gaps)})", gap)] if gaps else []),
            self._look_up(self._folded(trimmed, category["respelled"]), category["respelled"]),
        ]
        return self.query.let(f"COALESCE({', '.join([*slots, unseen])})")

    def operate(self, operation: str, *arguments: str) -> str:
        result = self.query.let(as_double(OPERATIONS[operation].format(*arguments)))
        if operation not in ("add", "subtract", "multiply", "divide"):
            return result
        return self.query.let(case([(f"ABS({result}) <= {LARGEST}", result)]))

    def _evaluate(self, formula: list[Any]) -> str:
        operation, *arguments = formula
        if operation == "column":
            return self.values(arguments[0])
        if operation == "constant":
            return self.query.let(as_double(number(arguments[0])))
        return self.operate(operation, *map(self._evaluate, arguments))

    def _listed(self, texts: list[str]) -> str:
        return ", ".join(map(self.dialect.literal, texts))

    def _look_up(self, text: str, slots: dict[str, int]) -> str:
        branches = [(self.dialect.literal(level), str(slot)) for level, slot in slots.items()]
        return case(branches, of=text) if slots else "CAST(NULL AS INTEGER)"

    def _folded(self, text: str, levels: dict[str, int]) -> str:
        """Without case, spaces and punctuation, as `fold_label` gives it. LOWER may know only the ASCII letters."""
        dialect, query = self.dialect, self.query
        letters = sorted({letter for level in levels for letter in level if not letter.isascii()})
        capitals = {letter.upper(): letter for letter in letters if len(letter.upper()) == 1 and letter.islower()}
        bare = dialect.translate(query, f"LOWER({text})", capitals | dict.fromkeys(SPACES, ""))
        meaningful = " OR ".join(dialect.holds(bare, pattern) for pattern in ("^-", "-$", "[0-9][-.,:/][0-9]"))
        return query.let(case([(meaningful, bare)], dialect.translate(query, bare, dict.fromkeys(PUNCTUATION, ""))))

    def _seconds(self, text: str, minutes_first: bool) -> str:
        """From 8:30, 8:30 pm, -53:00:10.5, 2 days 03:00:00 or a stopwatch's 1:23.45, or from plain seconds.

        These cover how PostgreSQL and DuckDB write a TIME, and an INTERVAL without months.
        """
        dialect, let = self.dialect, self.query.let

        def split(whole: str, mark: str) -> tuple[str, str]:
            """What stands before the mark, or NULL without one; and the rest."""
            at = let(f"{dialect.position}({whole}, '{mark}')")
            before = let(case([(f"{at} > 0", f"TRIM(SUBSTR({whole}, 1, {at} - 1))")]))
            return before, let(case([(f"{at} > 0", f"SUBSTR({whole}, {at} + {len(mark)})")], whole))

        def amount(part: str) -> str:
            return let(dialect.number(part))

        days, rest = split(text, "day")
        clock = let(f"RTRIM(LTRIM({rest}, 's, +'), ' apm.')")
        sign = let(case([(dialect.holds(clock, "^-"), "-1e0")], "1e0"))
        first, rest = split(let(f"LTRIM({clock}, '-')"), ":")
        second, last = split(rest, ":")
        letters = dialect.translate(self.query, text, dict.fromkeys(". ", ""))
        half = let(case([(dialect.holds(letters, "am$"), "0"), (dialect.holds(letters, "pm$"), "12")]))
        lead = amount(first)
        hours = let(f"COALESCE({case([(f'{lead} = 12', '0')], lead)} + {half}, {lead})")
        stopwatch = "TRUE" if minutes_first else dialect.holds(last, "[.]")
        branches = [
            (f"{days} IS NOT NULL AND {last} = ''", "0e0"),
            (f"{first} IS NULL", case([(f"{half} IS NULL", amount(last))])),
            (f"{second} IS NOT NULL", f"3600 * {hours} + 60 * {amount(second)} + {amount(last)}"),
            (stopwatch, f"60 * {lead} + {amount(last)}"),
        ]
        seconds = case(branches, f"3600 * {hours} + 60 * {amount(last)}")
        return let(f"{sign} * {seconds} + {case([(f'{days} IS NULL', '0e0')], f'86400 * {amount(days)}')}")
