"""A form generated from the fields of a plugin class."""

import json
import math
import sys
from collections.abc import Collection, Mapping
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QAbstractSpinBox, QLayout, QLineEdit, QWidget

from ppr.errors import InputError
from ppr.model import CRITERIA
from ppr.plugin.options import Option, describe_options
from ppr.plugin.registry import Registry
from ppr.selection.metrics import METRICS
from ppr_gui.layout import clear, column, holder
from ppr_gui.widgets import FIELD_GAP, Banner, Choice, Disclosure, Form, as_typed, restyle, tick_box

# Choices that read badly when merely capitalised.
_WORDS = {"kfold": "K-fold", "one_se": "One standard error", **CRITERIA} | {k: m.label for k, m in METRICS.items()}
_EMPTY = {"max_predictors": "no limit"}  # what an empty field means, where that is not "auto"


def _text(option: Option, value: Any) -> str:
    if value is None:
        return ""
    if option.kind == "mapping":
        return json.dumps(value)
    if isinstance(value, tuple | list):
        return ", ".join(_text(option, item) for item in value)
    return f"{value:.12g}" if isinstance(value, float) else str(value)


class NumberBox(QAbstractSpinBox):
    """A number of any size, or a word such as "auto", which lies one step below the smallest number."""

    def __init__(self, option: Option) -> None:
        super().__init__()
        self._option = option
        self.editor = self.lineEdit()
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)

    def stepEnabled(self) -> QAbstractSpinBox.StepEnabledFlag:
        return self.StepEnabledFlag.StepUpEnabled | self.StepEnabledFlag.StepDownEnabled

    def stepBy(self, steps: int) -> None:
        option = self._option
        low = -math.inf if option.minimum is None else option.minimum
        high = math.inf if option.maximum is None else option.maximum
        try:
            value = float(self.text())
        except ValueError:
            value = math.nan
        if not math.isfinite(value):
            first = option.default if isinstance(option.default, int | float) else min(1, high / 2)
            value = first if steps > 0 else -math.inf
        elif option.kind == "int":
            value += steps
        else:  # two significant digits move, whatever the size
            value += steps * 10 ** (math.floor(math.log10(abs(value) * (1 + steps * 1e-9))) - 1 if value else -2)
        if (value < low or value == -math.inf) and (option.choices or option.optional):
            self.editor.setText(str(option.choices[0]) if option.choices else "")
        elif math.isfinite(value := min(max(value, low), high)):
            self.editor.setText(f"{value:.10g}")

    def wheelEvent(self, event: QWheelEvent) -> None:
        if self.hasFocus():
            super().wheelEvent(event)
        else:
            event.ignore()


class OptionsForm(QWidget):
    """`changed` fires on each edit. A field that names a plugin needs `registry`, and brings that plugin's fields.

    Advanced fields fold away under the others, or go into the layout `aside`. `tucked` names more of them.
    """

    changed = Signal()

    def __init__(
        self,
        cls: type,
        values: Mapping[str, Any] | None = None,
        registry: Registry | None = None,
        aside: QLayout | None = None,
        tucked: Collection[str] = (),
    ) -> None:
        super().__init__()
        self._tucked = tucked
        self._cls, self._registry, self._values = cls, registry, dict(values or {})
        self._problems: dict[str, str] = {}
        self._banner = Banner()
        self.fields: dict[str, QWidget] = {}
        self._plain, self._advanced = column(), column() if aside is None else aside
        self._more = Disclosure("Advanced", holder(self._advanced)) if aside is None else None
        self.setLayout(column(self._plain, *filter(None, [self._more]), self._banner, gap=FIELD_GAP))
        self._build()

    def values(self) -> dict[str, Any]:
        """The options that differ from their defaults. A field that holds a mistake keeps its last good value."""
        return {name: dict(value) if isinstance(value, dict) else value for name, value in self._values.items()}

    @property
    def problem(self) -> str:
        """What is wrong with the text in a field, if anything."""
        return next(iter(self._problems.values()), "")

    def _build(self) -> None:
        self.fields.clear()
        self._problems.clear()
        self._banner.say("")
        plain, advanced = Form(), Form()
        options = describe_options(self._cls)
        nests = {f"{option.name}_options" for option in options if option.plugin}
        for option in options:
            if option.name in nests:
                continue
            form = advanced if option.advanced or option.name in self._tucked else plain
            self._add(form, option, "")
            for inner in self._inner_options(option):
                self._add(advanced if inner.advanced else form, inner, f"{option.name}_options")
        for layout, form in ((self._plain, plain), (self._advanced, advanced)):
            clear(layout)
            if form.rowCount():
                layout.addWidget(holder(form))
        self.has_plain_fields = plain.rowCount() > 0
        if self._more:
            self._more.setVisible(advanced.rowCount() > 0)

    def _inner_options(self, option: Option) -> list[Option]:
        kind: Any = option.plugin
        name = self._values.get(option.name, option.default)
        if not (kind and self._registry and name in self._registry.names(kind)):
            return []
        return describe_options(self._registry.get(kind, name))

    def _add(self, form: Form, option: Option, nest: str) -> None:
        value = (self._values.get(nest, {}) if nest else self._values).get(option.name, option.default)
        key = f"{nest}.{option.name}" if nest else option.name
        field: QWidget

        def edited(new: Any) -> None:
            self._edit(option, nest, key, new)

        if choices := self._choices(option, value):
            field = Choice(choices)
            field.set_value(value)
            field.chosen.connect(edited)
        elif option.kind == "bool":
            field = tick_box(bool(value))
            field.toggled.connect(edited)
        else:
            field = NumberBox(option) if option.kind in ("int", "float") else QLineEdit()
            editor = field.editor if isinstance(field, NumberBox) else field
            editor.setText(_text(option, value))
            editor.setPlaceholderText(_EMPTY.get(option.name, "auto") if option.optional else "")
            editor.textChanged.connect(edited)
        self.fields[key] = field
        form.add(as_typed(option.label), field, option.help or f"Enter {option.wanted}.")

    def _choices(self, option: Option, value: Any) -> list[tuple[Any, str]]:
        kind: Any = option.plugin
        if kind and self._registry:
            return plugin_choices(self._registry, kind, value)
        if option.kind == "bool" and option.optional:
            return [(None, "Auto"), (True, "Yes"), (False, "No")]
        if option.kind != "choice":
            return []
        words = [(word, _WORDS.get(word, str(word).replace("_", " ").capitalize())) for word in option.choices]
        return [(None, "Auto")] * option.optional + words

    def _edit(self, option: Option, nest: str, key: str, raw: Any) -> None:
        self._problems.pop(key, None)
        try:
            value = option.parse(raw)
        except InputError:
            self._problems[key] = f"{option.label} must be {option.wanted}."
        else:
            values = dict(self._values.get(nest, {})) if nest else self._values
            values[option.name] = value
            if value == option.default:
                del values[option.name]
            if nest:
                self._values[nest] = values
                if not values:
                    del self._values[nest]
        restyle(self.fields[key], "invalid", key in self._problems)
        self._banner.say(self.problem, "error")
        if option.plugin:
            self._values.pop(f"{option.name}_options", None)
            self._build()
            self.fields[key].setFocus()
        self.changed.emit()


def about_plugin(cls: type) -> str:
    """The first line of its docstring, or of its module's: a dataclass without one is given its signature."""
    written = cls.__doc__ and not cls.__doc__.startswith(f"{cls.__name__}(")
    text = cls.__doc__ if written else getattr(sys.modules.get(cls.__module__), "__doc__", "")
    return (text or "").strip().partition("\n")[0]


def plugin_choices(
    registry: Registry, kind: Any, current: str, names: list[str] | None = None
) -> list[tuple[str, str]]:
    """Plugins by title. One that a project names but that is not loaded stays on the list, marked."""
    names = registry.names(kind) if names is None else names
    gone = "" if current in registry.names(kind) else " (not loaded)"
    choices = [(name, registry.title(kind, name)) for name in names]
    return choices if current in names else [*choices, (current, registry.title(kind, current) + gone)]
