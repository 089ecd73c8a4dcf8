"""A plugin's options in the settings panel."""

from collections.abc import Collection

from ppr.plugin.hooks import Kind
from ppr_gui.layout import clear, column
from ppr_gui.options_form import OptionsForm
from ppr_gui.state import Session


class PluginFields:
    """The place of one plugin's generated form, which is rebuilt only when it no longer shows the recipe."""

    def __init__(self, session: Session, kind: Kind, field: str, tucked: Collection[str] = ()) -> None:
        self._session = session
        self._kind = kind
        self._field = field
        self._tucked = tucked
        self.plain, self.advanced = column(), column()
        self.form: OptionsForm | None = None
        self._name = ""

    def show(self, name: str, rebuild: bool) -> None:
        values, registry = getattr(self._session.recipe, self._field), self._session.registry
        if not rebuild and name == self._name and self.form and self.form.values() == values:
            return
        clear(self.plain)
        clear(self.advanced)
        self._name, self.form = name, None
        if name in registry.names(self._kind):
            cls = registry.get(self._kind, name)
            form = self.form = OptionsForm(cls, values, registry, self.advanced, self._tucked)
            form.changed.connect(lambda: self._session.edit_recipe(**{self._field: form.values()}))
            self.plain.addWidget(form)
            form.setVisible(form.has_plain_fields)
