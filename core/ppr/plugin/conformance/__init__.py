"""Does a plugin keep its contract? `ppr plugins check` asks, and so can an author's own tests."""

from ppr.plugin.conformance.run import Report, Result, assert_conforms, check_plugin

__all__ = ["Report", "Result", "assert_conforms", "check_plugin"]
