"""Fit: run the session's recipe, stream its snapshots, and keep the model."""

import time
from dataclasses import replace
from typing import TYPE_CHECKING

from ppr.task import Task
from ppr_gui.jobs import Jobs
from ppr_gui.state import LiveFit, Session

if TYPE_CHECKING:
    from ppr.pipeline import Trained

FIT = "fit"


def start_fit(session: Session, jobs: Jobs) -> None:
    frame = session.frame
    registry = session.registry
    begun = LiveFit(session.recipe)

    def run(task: Task) -> Trained:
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

    def keep(trained: Trained) -> None:
        session.add_entry(trained)
        if trained.path and trained.path.stopped:
            jobs.noticed.emit(f"Stopped, and kept the best model so far: {trained.title}.")
        else:
            jobs.noticed.emit(
                f"{trained.title}: fitted to {trained.n_rows:,} rows in {time.monotonic() - began:.1f} s."
            )

    began = time.monotonic()
    jobs.start(FIT, run, keep, title="Fitting", on_partial=session.set_live, on_end=lambda: session.set_live(None))
    session.set_live(begun)
