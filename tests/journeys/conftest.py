"""The journeys are made by the same user who works the window in its own tests."""

from ..window.conftest import new_user, user

__all__ = ["new_user", "user"]
