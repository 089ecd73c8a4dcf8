"""Errors whose message is written for the user, and is shown without a traceback."""


class PPRError(Exception):
    """Something the user can understand and act on."""


class InputError(PPRError, ValueError):
    """A mistake in a file, a table or a setting."""


class PluginError(PPRError):
    """A plugin failed or broke its contract. The message names it."""


class Cancelled(PPRError):
    """The user stopped a job before it had anything to return."""

    def __init__(self, message: str = "Stopped.") -> None:
        super().__init__(message)
