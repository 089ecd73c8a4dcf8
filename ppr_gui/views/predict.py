"""The Predict tab: score a table with the selected model, and save the result."""

from dataclasses import dataclass

import polars as pl
from PySide6.QtWidgets import QCheckBox, QStackedLayout

from ppr.arrays import Ints
from ppr.data import SUFFIXES, Table, write_table
from ppr.data.wording import count
from ppr.store import Entry
from ppr.task import Task
from ppr.workflows.predict import LEVEL, OK, predict, remarks
from ppr_gui import dialogs
from ppr_gui.importing import import_table
from ppr_gui.jobs import Jobs
from ppr_gui.layout import column, holder, row
from ppr_gui.state import Change, Session
from ppr_gui.state.sources import Source, without_suffix
from ppr_gui.tables import RowsView
from ppr_gui.theme import MARGIN
from ppr_gui.views.base import View
from ppr_gui.views.parts import no_model
from ppr_gui.widgets import Banner, Choice, EmptyState, button, label, tip

JOB, READ = "predict", "read to predict"
LEVELS = [(None, "No interval"), *((level, f"{level:.0%} interval") for level in (0.5, 0.8, 0.9, 0.95, 0.99))]
REASONS = [(0, "No reasons"), (1, "1 reason"), (3, "3 reasons"), (5, "5 reasons")]
USUAL_REASONS = 3
# Rows times predictors. Learners other than PPR take some seconds over this many, so there reasons must be asked for.
QUICK_CELLS = 500_000


@dataclass(frozen=True, eq=False)
class Scored:
    frame: pl.DataFrame  # the table's columns, then the added ones
    added: int
    flagged: Ints  # rows whose status is not "ok"
    remarks: list[str]


class PredictView(View):
    watches = Change.DATA | Change.ENTRY | Change.PLUGINS

    def __init__(self, session: Session, jobs: Jobs) -> None:
        super().__init__(session, jobs)
        self.table: Table | None = None
        self.scored: Scored | None = None
        self._source: Source | None = None
        self._entry: Entry | None = None
        self._chosen_reasons: int | None = None
        self._no_model = no_model(session, jobs, "No model yet", "Fit a model first. Then it can score new rows.")
        self._no_table = EmptyState(
            "Score new rows",
            "Choose, drop or paste a table that has the model's predictors, in any order. Every row comes back with "
            "its prediction, the main reasons for it, and a status that says when to be careful.",
            button("Choose a file…", self.choose_file, "primary"),
            button("Use this table", self.use_own_table, hint="Score the rows that are in the Data tab."),
        )
        self._title, self._subtitle = label(role="heading"), label(role="muted", wrap=True)
        for each in (self._title, self._subtitle):
            each.setMinimumWidth(1)
        self.level = Choice(LEVELS, "Prediction interval")
        self.level.set_value(LEVEL)
        self.level.setMinimumContentsLength(10)
        self.level.setToolTip(tip("A 90% interval holds the true value for about nine new rows in ten."))
        self.reasons = Choice(REASONS, "Reasons")
        self.reasons.setMinimumContentsLength(9)
        self.vote, self.only_flagged = QCheckBox("Vote of the fold models"), QCheckBox("Show only flagged rows")
        self.save_button = button("Save predictions…", self.save, "primary", "As CSV or Excel (Ctrl+E).")
        self._reread = button("Import options…", self._read_again, "link")
        self.message, self.grid = Banner(), RowsView("Predictions")
        titles = column(self._title, self._subtitle, gap=2)
        heading = row(titles, button("Another file…", self.choose_file), self.save_button)
        heading.setStretch(0, 1)
        options = row(self.level, self.reasons, self.vote, self.only_flagged, None, self._reread, gap=MARGIN)
        self._results = holder(column(heading, options, self.message, self.grid, margin=MARGIN, gap=10))
        self._pages = QStackedLayout(self)
        for page in (self._no_model, self._no_table, self._results):
            self._pages.addWidget(page)
        self.level.chosen.connect(lambda _: self._predict())
        self.reasons.chosen.connect(self._choose_reasons)
        self.vote.clicked.connect(self._predict)
        self.only_flagged.toggled.connect(self._filter)

    def refresh(self, changes: Change) -> None:
        if Change.DATA in changes:
            self.table = self._source = None
        if self.session.entry is not self._entry or changes & ~Change.ENTRY:
            self._predict()

    def choose_file(self) -> None:
        if path := dialogs.ask_open(self, "Choose the rows to predict", {"Tables": SUFFIXES}):
            self.score(Source(path))

    def score(self, source: Source, preview: bool = False) -> None:
        """Read a table with the training file's types, and predict it."""
        if entry := self.session.entry:
            own = self.session.project.table.options
            source = Source(source.origin, entry.trained.encoder.read_options(source.options, own))
            import_table(self, self.jobs, READ, source, self._use, preview)

    def _choose_reasons(self, reasons: int) -> None:
        self._chosen_reasons = reasons
        self._predict()

    def _read_again(self) -> None:
        if self._source:
            self.score(self._source, preview=True)

    def use_own_table(self) -> None:
        self._use(self.session.project.table, None)

    def _use(self, table: Table, source: Source | None) -> None:
        self.table, self._source = table, source
        self._predict()

    def _predict(self) -> None:
        self.jobs.drop(JOB)
        self._entry = entry = self.session.entry
        self._show(None)  # never leave one model's predictions under another's name
        self._pages.setCurrentWidget(
            self._results if entry and self.table else self._no_table if entry else self._no_model
        )
        if not (entry and self.table):
            return
        self._describe(entry, self.table)
        table, source, registry, level = self.table, self._source, self.session.registry, self.level.value()
        vote, trained = entry.validation if self.vote.isChecked() else None, entry.trained
        reasons = 0 if vote else self.reasons.value()
        own = self.session.project.table.options

        def run(task: Task) -> Scored:
            frame = table.frame
            if source and (options := trained.encoder.read_options(source.options, own)) != source.options:
                frame = Source(source.origin, options).read(task).frame  # this model has other columns or types
            result = predict(trained, frame, registry, task, level, vote, reasons)
            status = result.to_series(result.width - 1)
            flagged = (status != OK).arg_true().to_numpy()
            return Scored(result, result.width - frame.width, flagged, remarks(frame, result))

        def failed(error: BaseException) -> None:
            self.message.say(dialogs.in_words(error), "error")

        def ended() -> None:
            if not (self.scored or self.message.text()):
                self.message.say("Predicting was stopped. Choose the table again to start over.")

        self.jobs.start(JOB, run, self._show, title="Predicting", on_error=failed, on_end=ended)

    def _describe(self, entry: Entry, table: Table) -> None:
        can_vote = entry.validation is not None
        self.vote.setEnabled(can_vote)
        self.vote.setChecked(can_vote and self.vote.isChecked())
        about = "The models of the validation's folds predict together, which is often a little more accurate."
        self.vote.setToolTip(tip(about if can_vote else f"{about} Validate this model first."))
        is_quick = entry.trained.path or table.frame.height * len(entry.trained.encoder.predictors) <= QUICK_CELLS
        usual = USUAL_REASONS if is_quick else 0
        self.reasons.set_value(usual if self._chosen_reasons is None else self._chosen_reasons)
        self.reasons.setEnabled(not self.vote.isChecked())
        about = "The predictors that move each row most, against a typical row of medians and commonest levels."
        self.reasons.setToolTip(tip(f"{about} A vote has none." if self.vote.isChecked() else about))
        self.level.setVisible(not entry.trained.classes)
        self._reread.setVisible(self._source is not None)
        self._title.setText(f"{count(table.frame.height, 'row')} of {table.name}")
        model = "the fold models of " * self.vote.isChecked() + f"{entry.name}: {entry.trained.title}."
        own = self.session.source.path if self.session.source else None
        seen = " It learned from these rows, which flatters it." * (not self._source or self._source.origin == own)
        decision, classes, cut = entry.trained.recipe.decision, entry.trained.classes, ""
        if len(classes) == 2 and (decision.costs or decision.threshold is not None):
            positive = entry.trained.positive
            cut = f" {positive} is chosen from a probability of {decision.cut(classes, positive):.2g}."
        self._subtitle.setText(f"Predicted by {model}{cut}{seen}")

    def _show(self, scored: Scored | None) -> None:
        self.scored = scored
        self.save_button.setEnabled(scored is not None)
        flagged = len(scored.flagged) if scored else 0
        self.only_flagged.setEnabled(flagged > 0)
        self.only_flagged.setChecked(flagged > 0 and self.only_flagged.isChecked())
        self.message.say("")
        if not scored:
            self.grid.show_frame(pl.DataFrame())
            return
        given, (*added, status) = scored.frame.columns[: -scored.added], scored.frame.columns[-scored.added :]
        reasons = [name for name in added if name.startswith("reason_")]
        # The status comes before the wide reasons, and a row with fewer reasons must not read as having a gap.
        order = [*(name for name in added if name not in reasons), status, *reasons, *given]
        blanked = scored.frame.with_columns(scored.frame[name].fill_null("") for name in reasons)
        self.grid.rows.stressed = scored.added
        self.grid.show_frame(blanked[order])
        if flagged:  # the first rows, which size the columns, may all be "ok"
            self.grid.widen(order.index(status), scored.frame[int(scored.flagged[0]), -1])
        self._filter()
        summary, *causes = scored.remarks
        if causes:
            self.message.say(f"{summary} {' · '.join(causes)}", "warning" if flagged else "note")

    def _filter(self) -> None:
        flagged = self.scored.flagged if self.scored and self.only_flagged.isChecked() else None
        self.grid.rows.set_frame(self.grid.rows.frame, flagged)

    def save(self) -> None:
        if not (self.scored and self.table):
            self.jobs.noticed.emit("There are no predictions to save yet.")
            return
        frame, name = self.scored.frame, f"{without_suffix(self.table.name)} predictions"
        if path := dialogs.ask_save(self, "Save predictions", name, {"Excel workbook": ".xlsx", "CSV file": ".csv"}):
            self.jobs.write(path, lambda task: write_table(frame, path, task))
