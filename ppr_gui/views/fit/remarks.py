"""What the user should know about a finished fit: how its family was chosen, and what to be wary of."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from ppr.explain.cautions import fit_cautions, unusual_rows
from ppr.pipeline import Trained
from ppr_gui.layout import row
from ppr_gui.widgets import button, label, restyle

HINT = "Select them in the plots and the table. Those that took part in the fit have a red ring."


class Remarks(QWidget):
    rows_selected = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self._trained: Trained | None = None
        self.text = label(role="muted", wrap=True)
        self.select_button = button("Select these rows", self._select, "link", HINT)
        layout = row(self.text, self.select_button)
        layout.setStretch(0, 1)
        self.setLayout(layout)
        self.hide()

    def set_model(self, trained: Trained | None) -> None:
        self._trained = trained
        cautions = fit_cautions(trained) if trained else []
        sentences = [*cautions, trained.family_reason] if trained else []
        self.text.setText(" ".join(filter(None, sentences)))
        unsettled = trained is not None and trained.path is not None and not trained.path.chosen.converged
        restyle(self.text, "role", "warning" if unsettled else "muted")
        self.text.setStyleSheet("QLabel { padding: 3px 8px }" if unsettled else "")  # the plots need the height
        self.select_button.setVisible(bool(trained and trained.unusual))
        self.setVisible(any(sentences))

    def _select(self) -> None:
        if self._trained:
            self.rows_selected.emit(unusual_rows(self._trained))
