"""The table's rows: sorted, filtered, selected together with the plots, and excluded from fitting."""

from dataclasses import replace

import numpy as np
from PySide6.QtCore import Qt

from ppr.arrays import Bools, Ints
from ppr.data.wording import count
from ppr.task import Task
from ppr_gui.jobs import Jobs
from ppr_gui.layout import column, row
from ppr_gui.state import Change, Session
from ppr_gui.tables import RowsView
from ppr_gui.views.base import View
from ppr_gui.widgets import Choice, button, label

FILTERS = [("all", "All rows"), ("selected", "Selected rows"), ("excluded", "Excluded rows")]


class RowsPanel(View):
    watches = Change.DATA | Change.ROLES | Change.ROWS

    def __init__(self, session: Session, jobs: Jobs) -> None:
        super().__init__(session, jobs)
        self.grid, self.filter = RowsView("Rows"), Choice(FILTERS, "Rows to show")
        self.filter.setMinimumContentsLength(11)
        self.filter.chosen.connect(lambda _: self._arrange())
        self._count = label(role="muted")
        self.exclude = button("Exclude", lambda: self._set_excluded(True), hint="Leave the selected rows out of fits.")
        self.include = button("Include", lambda: self._set_excluded(False), hint="Use the selected rows again.")
        self._own: Ints | None = None  # the selection that was made here rather than in a plot
        self._excluded: tuple[int, ...] = ()
        header = self.grid.horizontalHeader()
        header.setSortIndicatorShown(True)
        header.setSortIndicatorClearable(True)
        header.sortIndicatorChanged.connect(self._arrange)
        self.grid.selectionModel().selectionChanged.connect(self._share_selection)
        heading = row(label("Rows", "heading"), self._count, None, row(self.exclude, self.include, self.filter), gap=12)
        self.setLayout(column(heading, self.grid))

    def refresh(self, changes: Change) -> None:
        session, model = self.session, self.grid.rows
        if Change.DATA in changes:
            model.marked = model.dimmed = None
            self._excluded = ()
            self.filter.set_value("all")
            self.grid.show_frame(session.frame)
            self.grid.horizontalHeader().setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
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
