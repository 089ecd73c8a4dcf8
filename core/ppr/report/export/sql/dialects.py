"""What differs between databases: reading a cell of any type, failing with a message, and taking dates apart."""

from abc import ABC, abstractmethod

from ppr.report.export.sql.query import Query, case, checked

ADVICE = "Write numbers as 1234.5, dates as 2024-01-31 and times as 08:30:00"


class Dialect(ABC):
    """`text` is a cell as trimmed text with a digit in it. What cannot be read as asked gives NULL, or an error."""

    title: str
    needs: str
    most_columns: int
    greatest = "GREATEST"
    position = "STRPOS"  # where a text first stands in another, from 1; or 0

    def literal(self, text: str) -> str:
        return "'" + checked(text).replace("'", "''") + "'"

    def text(self, cell: str) -> str:
        return f"CAST({cell} AS TEXT)"

    def date_text(self, cell: str) -> str:
        return self.text(cell)

    def trim(self, text: str, blanks: str) -> str:
        return f"TRIM({text}, {self.literal(blanks)})"

    def translate(self, query: Query, text: str, changes: dict[str, str]) -> str:
        """Each character replaced by another, or by nothing."""
        old = "".join(sorted(changes, key=lambda character: not changes[character]))
        return query.let(f"TRANSLATE({text}, {self.literal(old)}, {self.literal(''.join(changes[c] for c in old))})")

    def date_part(self, part: str, days: str) -> str:
        """The "month" or the "day" of the month, from whole days since 1970."""
        return f"EXTRACT({part.upper()} FROM DATE '1970-01-01' + CAST({days} AS INTEGER))"

    def message(self, column: str, text: str) -> str:
        return f"'Cannot read ' || {text} || {self.literal(f' in the column {column}. {ADVICE}')}"

    @abstractmethod
    def holds(self, text: str, pattern: str) -> str:
        """Whether the text has a match. The pattern has only characters, [sets], and perhaps ^ or $ at its ends."""

    @abstractmethod
    def fail(self, message: str) -> str:
        """A number that raises an error if it is ever asked for."""

    @abstractmethod
    def number(self, cell: str, text: str) -> str: ...

    @abstractmethod
    def days(self, text: str) -> str:
        """From 1970, given text that starts as an ISO date. A time with a zone is taken in UTC."""


class Sqlite(Dialect):
    title = "SQLite"
    needs = "SQLite 3.38 or later, with its math functions"
    most_columns = 2000
    greatest = "MAX"
    position = "INSTR"
    nested = 8  # calls in one expression; its parser's stack is shallow

    def translate(self, query: Query, text: str, changes: dict[str, str]) -> str:
        for k, (old, new) in enumerate(changes.items(), 1):
            text = f"REPLACE({text}, {self.literal(old)}, {self.literal(new)})"
            text = text if k % self.nested else query.let(text)
        return query.let(text)

    def date_part(self, part: str, days: str) -> str:
        return f"CAST(STRFTIME('%{part[0]}', {days} * 86400, 'unixepoch') AS INTEGER)"

    def holds(self, text: str, pattern: str) -> str:
        start, end = "" if pattern.startswith("^") else "*", "" if pattern.endswith("$") else "*"
        return f"{text} GLOB {self.literal(start + pattern.strip('^$') + end)}"

    def fail(self, message: str) -> str:
        return f"JSON_EXTRACT('0', {message})"  # no function is meant for this, but a bad path is quoted in the error

    def number(self, cell: str, text: str) -> str:
        # A cast alone would read any text as zero, and a number made text loses its last digits.
        value = f"CAST({text} AS REAL)"
        return case([(f"TYPEOF({cell}) = 'real'", cell), (f"{value} = {text}", value)])

    def days(self, text: str) -> str:
        return f"(STRFTIME('%s', {text}) + (STRFTIME('%f', {text}) - STRFTIME('%S', {text}))) / 86400e0"


class Postgresql(Dialect):
    title = "PostgreSQL"
    needs = "PostgreSQL 12 or later. On a large table, first run SET jit = off: compiling it takes longer than it saves"
    most_columns = 1600

    def literal(self, text: str) -> str:
        """A backslash means the same in this form whatever the server's settings."""
        return "E" + super().literal(text.replace("\\", "\\\\")) if "\\" in text else super().literal(text)

    def date_text(self, cell: str) -> str:
        return f"(TO_JSON({cell}) #>> '{{}}')"  # ISO, whatever the session's DateStyle

    def trim(self, text: str, blanks: str) -> str:
        return "B" + super().trim(text, blanks)

    def holds(self, text: str, pattern: str) -> str:
        return f"{text} ~ {self.literal(pattern)}"

    def fail(self, message: str) -> str:
        return f"CAST({message} AS DOUBLE PRECISION)"

    def number(self, cell: str, text: str) -> str:
        is_number = f"{text} ~ '^[-+]?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][-+]?[0-9]+)?$'"
        return case([(is_number, f"CAST({text} AS DOUBLE PRECISION)")])

    def days(self, text: str) -> str:
        zoned, plain = (f"EXTRACT(EPOCH FROM CAST({text} AS {kind}))" for kind in ("TIMESTAMPTZ", "TIMESTAMP"))
        seconds = case([(f"{text} ~ ':[0-9.]+ ?(Z|[-+][0-9:]+)$'", zoned)], plain)
        return f"CAST({seconds} AS DOUBLE PRECISION) / 86400"


class Duckdb(Dialect):
    title = "DuckDB"
    needs = "DuckDB"
    most_columns = 100_000

    def holds(self, text: str, pattern: str) -> str:
        return f"REGEXP_MATCHES({text}, {self.literal(pattern)})"

    def fail(self, message: str) -> str:
        return f"CAST(ERROR({message}) AS DOUBLE)"

    def number(self, cell: str, text: str) -> str:
        return f"TRY_CAST({text} AS DOUBLE)"

    def days(self, text: str) -> str:
        zoned, plain = (f"EPOCH_US(TRY_CAST({text} AS {kind}))" for kind in ("TIMESTAMPTZ", "TIMESTAMP"))
        return case([(self.holds(text, ":[0-9.]+ ?(Z|[-+][0-9:]+)$"), zoned)], plain) + " / 86400e6"


ENGINES: dict[str, Dialect] = {"sqlite": Sqlite(), "postgresql": Postgresql(), "duckdb": Duckdb()}
