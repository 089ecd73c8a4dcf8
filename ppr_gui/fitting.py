"""Fit: run the session's recipe, stream its snapshots, and keep the model."""

from dataclasses import replace
from typing import TYPE_CHECKING

from ppr.task import Task
from ppr_gui.jobs import Jobs
from ppr_gui.state import LiveFit, Session

if TYPE_CHECKING:
    from ppr.pipeline import Trained

FIT = "fit"


def start_fit(session: Session, jobs: Jobs) -> None:
    frame, registry, begun = session.frame, session.registry, LiveFit(session.recipe)

    def run(task: Task) -> "Trained":
        from ppr.data import Encoder
        from ppr.model import Snapshot
        from ppr.workflows.fit import fit

        live = begun

        def record(value: object) -> None:
            nonlocal live
            if isinstance(value, Encoder):
                live = replace(live, encoder=value)
            elif isinstance(value, Snapshot):
                live = replace(live, snapshots=(*live.snapshots, value))
            task.partial(live)

        return fit(frame, begun.recipe, registry, Task(task.progress, record, parent=task))

    jobs.start(
        FIT, run, session.add_entry, title="Fitting", on_partial=session.set_live, on_end=lambda: session.set_live(None)
    )
    session.set_live(begun)
