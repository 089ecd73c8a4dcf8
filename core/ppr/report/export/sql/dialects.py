"""What differs between databases: reading a cell of any type, failing with a message, and taking dates apart."""

from abc import ABC, abstractmethod
from itertools import groupby

from ppr.data.read.missing import BLANKS
from ppr.report.export.sql.query import Query, case, checked

ADVICE = "Write numbers as 1234.5, dates as 2024-01-31 and times as 08:30:00"


class Dialect(ABC):
    """Methods take and give SQL. Those that read `text` give NULL, or an error, where it is not of their kind."""

    title: str
    needs: str
    most_columns: int
    char = "CHR"
    greatest = "GREATEST"
    position = "STRPOS"  # where a text first stands in another, from 1; or 0

    def literal(self, text: str) -> str:
        return "'" + checked(text).replace("'", "''") + "'"

    def characters(self, text: str) -> str:
        """A literal in which tabs and odd spaces stand as codes, since an editor could change them unseen."""
        parts = []
        for printable, run in groupby(text, str.isprintable):
            some = "".join(run)
            parts += [self.literal(some)] if printable else [f"{self.char}({ord(c)})" for c in some]
        return " || ".join(parts) or "''"

    def text(self, cell: str) -> str:
        return f"CAST({cell} AS TEXT)"

    def label(self, cell: str) -> str:
        """A cell of any type as a level. A code such as 123 is the same in a column of decimals."""
        text = self.text(cell)
        whole = f"TYPEOF({cell}) IN ('real', 'DOUBLE', 'FLOAT') AND {text} LIKE '%.0'"
        return case([(whole, f"SUBSTR({text}, 1, LENGTH({text}) - 2)")], text)

    def trim(self, text: str) -> str:
        return f"TRIM({text}, {self.characters(BLANKS)})"

    def trimmed(self, cell: str, kind: str) -> str:
        """A cell of any type, ready to be read as that kind of quantity."""
        return self.trim(self.text(cell))

    def translate(self, query: Query, text: str, changes: dict[str, str]) -> str:
        """Each character replaced by another, or by nothing."""
        old = "".join(sorted(changes, key=lambda character: not changes[character]))
        new = "".join(changes[character] for character in old)
        return query.let(f"TRANSLATE({text}, {self.characters(old)}, {self.characters(new)})")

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
    def number(self, text: str) -> str: ...

    @abstractmethod
    def days(self, text: str) -> str:
        """From 1970, given text that starts as an ISO date. A time with a zone is taken in UTC."""


class Sqlite(Dialect):
    title = "SQLite"
    needs = "SQLite 3.38 or later, with its math functions"
    most_columns = 2000
    char = "CHAR"
    greatest = "MAX"
    position = "INSTR"
    nested = 8  # calls in one expression; its parser's stack is shallow

    def trimmed(self, cell: str, kind: str) -> str:
        """A number stays one, since as text it would lose its last digits."""
        return case([(f"TYPEOF({cell}) IN ('real', 'integer')", cell)], super().trimmed(cell, kind))

    def translate(self, query: Query, text: str, changes: dict[str, str]) -> str:
        for k, (old, new) in enumerate(changes.items(), 1):
            text = f"REPLACE({text}, {self.characters(old)}, {self.characters(new)})"
            text = text if k % self.nested else query.let(text)
        return query.let(text)

    def date_part(self, part: str, days: str) -> str:
        return f"CAST(STRFTIME('%{part[0]}', {days} * 86400, 'unixepoch') AS INTEGER)"

    def holds(self, text: str, pattern: str) -> str:
        start, end = "" if pattern.startswith("^") else "*", "" if pattern.endswith("$") else "*"
        return f"{text} GLOB {self.literal(start + pattern.strip('^$') + end)}"

    def fail(self, message: str) -> str:
        return f"JSON_EXTRACT('0', {message})"  # no function is meant for this, but a bad path is quoted in the error

    def number(self, text: str) -> str:
        value = f"CAST({text} AS REAL)"  # alone, this would read any text as zero
        return case([(f"{value} = {text}", value)])

    def days(self, text: str) -> str:
        return f"(STRFTIME('%s', {text}) + (STRFTIME('%f', {text}) - STRFTIME('%S', {text}))) / 86400e0"


class Postgresql(Dialect):
    title = "PostgreSQL"
    needs = (
        "PostgreSQL 12 or later.\n-- On a large table, first run SET jit = off: compiling takes longer than it saves"
    )
    most_columns = 1600

    def literal(self, text: str) -> str:
        """A backslash means the same in this form whatever the server's settings."""
        return "E" + super().literal(text.replace("\\", "\\\\")) if "\\" in text else super().literal(text)

    def label(self, cell: str) -> str:
        return self.text(cell)

    def trim(self, text: str) -> str:
        return "B" + super().trim(text)

    def trimmed(self, cell: str, kind: str) -> str:
        """In JSON a date is ISO, whatever the session's DateStyle."""
        return self.trim(f"TO_JSON({cell}) #>> '{{}}'") if kind == "date" else super().trimmed(cell, kind)

    def holds(self, text: str, pattern: str) -> str:
        return f"{text} ~ {self.literal(pattern)}"

    def fail(self, message: str) -> str:
        return f"CAST({message} AS DOUBLE PRECISION)"

    def number(self, text: str) -> str:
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

    def number(self, text: str) -> str:
        return f"TRY_CAST({text} AS DOUBLE)"

    def days(self, text: str) -> str:
        zoned, plain = (f"EPOCH_US(TRY_CAST({text} AS {kind}))" for kind in ("TIMESTAMPTZ", "TIMESTAMP"))
        return case([(self.holds(text, ":[0-9.]+ ?(Z|[-+][0-9:]+)$"), zoned)], plain) + " / 86400e6"


ENGINES: dict[str, Dialect] = {"sqlite": Sqlite(), "postgresql": Postgresql(), "duckdb": Duckdb()}
