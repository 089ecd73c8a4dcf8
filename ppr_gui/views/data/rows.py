"""The table's rows: sorted, filtered, selected together with the plots, and excluded from fitting."""

from dataclasses import replace

import numpy as np
from PySide6.QtCore import Qt

from ppr.arrays import Bools, Ints
from ppr.data.wording import count
from ppr.pipeline import Trained
from ppr.task import Task
from ppr_gui.jobs import Jobs
from ppr_gui.layout import column, row
from ppr_gui.state import Change, Session
from ppr_gui.tables import RowsView
from ppr_gui.views.base import View
from ppr_gui.widgets import Banner, Choice, button, label, tip

REASONS_SHOWN = 2
FILTERS = [("all", "All rows"), ("selected", "Selected rows"), ("excluded", "Excluded rows")]


def _reasons(trained: Trained) -> dict[int, str]:
    return {each.row: f"{each.reason.rstrip('.')}.{' It was set aside.' * each.set_aside}" for each in trained.unusual}


class RowsPanel(View):
    watches = Change.DATA | Change.COLUMNS | Change.ROLES | Change.ROWS | Change.ENTRY

    def __init__(self, session: Session, jobs: Jobs) -> None:
        super().__init__(session, jobs)
        self.grid, self.filter = RowsView("Rows"), Choice(FILTERS, "Rows to show")
        self.filter.setMinimumContentsLength(11)
        self.filter.chosen.connect(lambda _: self._arrange())
        self._count = label(role="muted")
        self.exclude = button("Exclude", lambda: self._set_excluded(True), hint="Leave the selected rows out of fits.")
        self.include = button("Include", lambda: self._set_excluded(False), hint="Use the selected rows again.")
        self.unusual = button("Select unusual rows", self._select_unusual, "link")
        self.reasons = Banner()
        self._own: Ints | None = None  # the selection that was made here rather than in a plot
        self._excluded: tuple[int, ...] = ()
        header = self.grid.horizontalHeader()
        header.setSortIndicatorShown(True)
        header.setSortIndicatorClearable(True)
        header.sortIndicatorChanged.connect(self._arrange)
        self.grid.selectionModel().selectionChanged.connect(self._share_selection)
        heading = row(label("Rows", "heading"), None, self.exclude, self.include, self.filter)
        self._count.setMinimumWidth(1)
        self.setLayout(column(heading, self.reasons, self.grid, row(self._count, None, self.unusual), gap=6))

    def refresh(self, changes: Change) -> None:
        session, model = self.session, self.grid.rows
        if Change.DATA in changes:
            model.marked = model.dimmed = None
            self._excluded = ()
            self.filter.set_value("all")
        if Change.COLUMNS in changes:
            model.marked = None if session.rows is None else self._mask(session.rows)
            self.grid.show_frame(session.frame)
            self.grid.horizontalHeader().setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
            self._arrange()
        if session.roles.excluded_rows is not self._excluded:
            self._excluded = session.roles.excluded_rows
            model.dimmed = self._mask(np.array(self._excluded, int))
            if self.filter.value() == "excluded":
                self._arrange()
        if Change.ROWS in changes and session.rows is not self._own:
            model.marked = None if session.rows is None else self._mask(session.rows)
            self.filter.set_value("all" if session.rows is None else "selected")
            self._arrange()
        self.grid.viewport().update()
        self._show_counts()
        self._show_unusual()

    def _show_unusual(self) -> None:
        """The rows that the selected model named, and their reasons once they are selected."""
        entry, selected = self.session.entry, self.session.rows
        reasons = self.grid.rows.remarks = _reasons(entry.trained) if entry else {}
        self.grid.verticalHeader().viewport().update()
        self.unusual.setVisible(bool(reasons))
        if entry:
            self.unusual.setText(f"Select {count(len(reasons), 'unusual row')}")
            self.unusual.setToolTip(tip(f"The rows that {entry.name} set aside, or that pull hard on it."))
        named = [] if selected is None or len(selected) > len(reasons) else selected.tolist()
        lines = [f"Row {position + 1}: {reasons[position]}" for position in named if position in reasons]
        if len(lines) > REASONS_SHOWN:
            lines[REASONS_SHOWN - 1 :] = ["For the other reasons, rest the pointer on a row's number."]
        self.reasons.say("\n".join(lines))

    def _select_unusual(self) -> None:
        self.session.select_rows(np.array(sorted(self.grid.rows.remarks), int))

    def _mask(self, rows: Ints) -> Bools:
        mask = np.zeros(self.session.frame.height, bool)
        mask[rows] = True
        return mask

    def _show_counts(self) -> None:
        rows, dimmed = self.session.rows, self.grid.rows.dimmed
        selected = 0 if rows is None else len(rows)
        out = 0 if rows is None or dimmed is None else int(dimmed[rows].sum())
        counts = {"excluded": len(self._excluded), "selected": selected}
        parts = [f"{number:,} {what}" for what, number in counts.items() if number]
        self._count.setText(", ".join([count(self.session.frame.height, "row"), *parts]))
        self.exclude.setEnabled(selected > out)
        self.include.setEnabled(out > 0)

    def _arrange(self) -> None:
        frame, header, wanted = self.session.frame, self.grid.horizontalHeader(), self.filter.value()
        by, falling = header.sortIndicatorSection(), header.sortIndicatorOrder() == Qt.SortOrder.DescendingOrder
        listed = self.session.rows if wanted == "selected" else self._excluded

        def arrange(_: Task) -> Ints | None:
            rows = None if wanted == "all" else np.sort(np.array(() if listed is None else listed, int))
            if not 0 <= by < frame.width:
                return rows
            values = frame.to_series(by) if rows is None else frame.to_series(by).gather(rows)
            order = values.arg_sort(descending=falling, nulls_last=True).to_numpy().astype(int)
            return order if rows is None else rows[order]

        def show(order: Ints | None) -> None:
            rows, model = self.session.rows, self.grid.rows
            if order is not model.order:
                model.marked = None if rows is None else self._mask(rows)  # the table's own selection is about to go
                model.set_frame(frame, order)

        self.jobs.start("arrange rows", arrange, show)

    def _share_selection(self) -> None:
        rows = self.grid.selected_table_rows()
        self._own = rows if len(rows) else None
        self.grid.rows.marked = None
        self.session.select_rows(self._own)

    def _set_excluded(self, out: bool) -> None:
        if self.session.rows is None:
            return
        mask = self._mask(np.array(self._excluded, int))
        mask[self.session.rows] = out
        self.session.edit_roles(replace(self.session.roles, excluded_rows=tuple(np.flatnonzero(mask).tolist())))
