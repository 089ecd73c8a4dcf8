"""What the window shows, kept apart from Qt."""

from ppr_gui.state.session import Change, LiveFit, Session

__all__ = ["Change", "LiveFit", "Session"]
