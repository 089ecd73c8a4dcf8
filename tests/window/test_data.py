"""The import preview and the Data tab."""

import numpy as np
import polars as pl
import xlsxwriter
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMenu

from ppr.data import Table
from ppr_gui.state.sources import new_project
from ppr_gui.tables import RowsModel
from ppr_gui.views.data.column_lines import HISTOGRAM, KIND, ROLE, SUMMARY
from ppr_gui.views.preview import ImportPreview


def preview(user):
    (dialog,) = user.dialogs(ImportPreview)
    user.until(dialog.ok.isEnabled)
    return dialog


def cell(view, row, column):
    return view.model().index(row, column).data()


def test_a_workbook_offers_its_sheets(user, tmp_path):
    with xlsxwriter.Workbook(tmp_path / "book.xlsx") as book:
        for name, step in (("First", 2), ("Second", 3)):
            sheet = book.add_worksheet(name)
            sheet.write_column(0, 0, [name, *range(5, 50, step)])
            sheet.write_column(0, 1, ["y", *range(7, 52, step)])
    user.open(tmp_path / "book.xlsx")
    preview(user).fields["sheet"].choose("Second")
    user.click(preview(user).ok)
    user.wait()
    assert user.session.frame.columns == ["Second", "y"] and user.session.frame.height == 15


def test_a_pasted_table_is_read_with_the_overrides(user, qapp):
    qapp.clipboard().setText("a\tcode\ty\n1.5\t10\t2\n-999\t20\t3\n2.5\t10\t5\n")
    user.menu("Paste a table")
    preview(user).fields["missing"].setText("-999")
    preview(user).column.choose("code")
    preview(user).type.choose("text")
    user.click(preview(user).ok)
    user.wait()
    assert user.session.frame["a"].to_list() == [1.5, None, 2.5] and user.session.frame["code"].dtype == pl.String
    assert user.session.unsaved


def test_a_wrong_override_names_its_cause_and_cannot_be_imported(opened):
    opened.menu("Import options")
    dialog = preview(opened)
    dialog.fields["encoding"].setText("klingon")
    opened.until(dialog.warnings.isVisible)
    assert "klingon" in dialog.warnings.text() and not dialog.ok.isEnabled()


def test_roles_are_chosen_by_keyboard_and_reasons_are_shown(opened):
    columns = opened.tab("Data").columns
    assert (cell(columns, 0, ROLE), cell(columns, 5, ROLE)) == ("Ignored", "Target")
    assert "identifier" in cell(columns, 0, HISTOGRAM) and "median" in cell(columns, 1, SUMMARY)
    columns.setCurrentIndex(columns.model().index(3, ROLE))
    opened.qtbot.keyClick(columns, Qt.Key.Key_Space)
    menu = columns.findChild(QMenu)
    next(action for action in menu.actions() if action.text() == "Group").trigger()
    menu.close()
    columns.change(["age"], KIND, "category")
    roles = opened.session.roles
    assert (roles.group, roles.predictors, roles.kinds) == ("town", ("area", "age", "sold"), {"age": "category"})


def test_a_leak_is_pointed_out(user, houses, tmp_path):
    pl.read_csv(houses).insert_column(1, (pl.col("price") * 1.25).alias("with_tax")).write_csv(houses)
    user.open(houses)
    assert "with_tax" in user.tab("Data").warnings.text() and user.settings.alert.isVisible()
    user.tab("Data").columns.change(["with_tax"], ROLE, "ignored")
    assert not user.tab("Data").warnings.isVisible() and not user.settings.alert.isVisible()


def test_rows_selected_in_a_plot_are_shown_and_can_be_excluded(opened):
    opened.tab("Predict")
    opened.session.select_rows(np.array([3, 40, 77]))
    rows = opened.tab("Data").rows
    assert [cell(rows.grid, k, 0) for k in range(rows.grid.model().rowCount())] == ["503", "540", "577"]
    opened.click(rows.exclude)
    assert opened.fit("linear").trained.n_rows == 117
    opened.tab("Data")
    rows.grid.selectRow(1)
    opened.click(rows.include)
    assert opened.session.roles.excluded_rows == (3, 77)


def test_a_sorted_table_still_selects_and_copies_the_right_rows(opened, qapp):
    rows = opened.tab("Data").rows
    rows.grid.horizontalHeader().setSortIndicator(5, Qt.SortOrder.DescendingOrder)
    opened.wait()
    rows.grid.selectRow(0)
    dearest = opened.session.frame["price"].arg_max()
    assert opened.session.rows.tolist() == [dearest]
    opened.qtbot.keyClick(rows.grid, Qt.Key.Key_C, Qt.KeyboardModifier.ControlModifier)
    assert qapp.clipboard().text().splitlines()[1].startswith(f"{500 + dearest}\t")


def test_a_million_rows_show_to_the_last(user):
    frame = pl.DataFrame({"x": np.arange(1_000_000) / 4, "y": np.arange(1_000_000) % 7})
    user.session.open(new_project(Table(frame, "big")))
    grid = user.tab("Data").rows.grid
    grid.scrollToBottom()
    grid.selectAll()
    assert cell(grid, 999_999, 0) == "249999.75" and len(user.session.rows) == 1_000_000


def test_numbers_line_up_without_hiding_a_late_decimal(qapp):
    model = RowsModel()
    model.set_frame(pl.DataFrame({"a": [1.0] * 299 + [1000.5], "b": [0.5, 1.25, None] * 100}))
    assert [model.cell(0, 0), model.cell(299, 0)] == ["1", "1000.5"]
    assert [model.cell(row, 1) for row in range(3)] == ["0.50", "1.25", None]
