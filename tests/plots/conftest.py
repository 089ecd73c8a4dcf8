import pytest

from ppr_gui import theme
from ppr_gui.plots import BlockView


@pytest.fixture
def shown(qtbot):
    theme.apply("light")

    def show(block, **options):
        view = BlockView(block, **options)
        qtbot.addWidget(view)
        view.resize(640, 360)
        view.show()
        view.grab()
        return view

    return show
