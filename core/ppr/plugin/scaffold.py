"""Starting a new plugin from a template that already works."""

from pathlib import Path
from string import Template

from ppr.errors import InputError
from ppr.folders import user_folder
from ppr.plugin.hooks import KINDS, NAME, NAME_RULE, Kind
from ppr.plugin.registry import default_registry


def new_plugin(kind: Kind, name: str, folder: Path | None = None) -> Path:
    """Write `name`.py, by default in the plugin folder. It never overwrites a file."""
    if kind not in KINDS:
        raise InputError(f"Unknown kind of plugin {kind!r}. Choose one of {', '.join(KINDS)}.")
    if not NAME.fullmatch(name):
        raise InputError(f"{name!r} cannot name a plugin. Use {NAME_RULE}.")
    if name in default_registry().names(kind):
        raise InputError(f"There is already a {kind} named {name!r}.")
    words = name.replace("_", " ").replace("-", " ")
    template = Template((Path(__file__).with_name("templates") / f"{kind}.txt").read_text("utf-8"))
    text = template.substitute(name=name, title=words.capitalize(), Class=f"{words} {kind}".title().replace(" ", ""))
    path = (folder or user_folder("plugins")) / f"{name}.py"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("x", encoding="utf-8") as file:
            file.write(text)
    except OSError as error:
        raise InputError(f"Could not create {path}: {error.strerror}.") from error
    return path
