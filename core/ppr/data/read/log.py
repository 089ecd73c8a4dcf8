"""What reading did to a file, and what it doubted."""

from dataclasses import dataclass, field


@dataclass
class Log:
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    units: dict[str, str] = field(default_factory=dict)  # by column

    def note(self, text: str) -> None:
        self.notes.append(text)

    def extend(self, other: Log) -> None:
        self.notes += other.notes
        self.warnings += other.warnings
        self.units |= other.units

    def warn(self, text: str) -> None:
        """A note that the user should act on."""
        self.notes.append(text)
        self.warnings.append(text)
