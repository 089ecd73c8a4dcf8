"""Which projects `--out` may replace."""

from pathlib import Path

from ppr.cli.flags import Request
from ppr.data.wording import count
from ppr.errors import InputError, PPRError
from ppr.store import load_contents


def updates_itself(request: Request) -> bool:
    """Whether `--out` names the project that the command reads, which then keeps all that it holds."""
    data, out = Path(request.data), request.out
    return out is not None and out.exists() and data.exists() and out.samefile(data)


def signature(command: str, request: Request, n_models: int) -> str:
    """What a saved project records of its origin. Empty for one that a person has added to, which is protected."""
    if request.out is None or not updates_itself(request):
        return f"{command} {Path(request.data).name}"
    before = load_contents(request.out)
    return before.command if n_models == len(before.entries) else ""


def check_replaceable(command: str, request: Request) -> None:
    """A command may replace its own output, and the one model that another command saved, but nobody's other work."""
    out = request.out
    if out is None or not out.exists() or request.overwrite or updates_itself(request):
        return
    try:
        contents = load_contents(out)
    except PPRError:
        holds = "exists, and cannot be opened as a project"
    else:
        n_models = len(contents.entries)
        if contents.command == signature(command, request, n_models) or (contents.command and n_models <= 1):
            return
        holds = (
            f"holds {count(n_models, 'model')}" if n_models > 1 else "was saved by the window, or by an earlier release"
        )
    raise InputError(f"'{out}' {holds}. Choose another --out, or add --overwrite to replace it.")
