"""Running the checks, and reporting on them."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

from ppr.errors import Cancelled
from ppr.figures import Block, Table
from ppr.plugin.conformance import classifier, family, learner, smoother
from ppr.plugin.conformance.trial import Check, Trial
from ppr.plugin.contracts import Context
from ppr.plugin.faults import describe_fault
from ppr.plugin.hooks import Kind
from ppr.plugin.patience import within
from ppr.plugin.registry import Registry, default_registry
from ppr.task import Task
from ppr.threads import one_blas_thread

_CHECKS = {
    "smoother": smoother.CHECKS,
    "classifier": classifier.CHECKS,
    "learner": learner.CHECKS,
    "family": family.CHECKS,
}


@dataclass(frozen=True)
class Result:
    check: str
    passed: bool
    detail: str = ""


@dataclass(frozen=True)
class Report:
    kind: Kind
    name: str
    results: tuple[Result, ...]

    @property
    def failures(self) -> list[Result]:
        return [result for result in self.results if not result.passed]

    @property
    def passed(self) -> bool:
        return not self.failures

    def blocks(self) -> list[Block]:
        title = f"The {self.kind} {self.name!r} {'passes' if self.passed else 'fails'}"
        rows = [(result.check, "ok" if result.passed else "FAILED", result.detail) for result in self.results]
        return [Table(title, ("Check", "Result", "Detail"), rows)]


def check_plugin(
    kind: Kind,
    cls: Any,
    registry: Registry | None = None,
    task: Task | None = None,
    options: Mapping[str, Any] | None = None,
    seconds: float = 60,
) -> Report:
    """Try a plugin class on ordinary and awkward inputs. A check that outlasts `seconds` fails, and ends the run."""
    task = task or Task()
    registry = (registry or default_registry()).including(kind, cls)
    trial = Trial(registry.create(kind, cls.name, options), Context(0, task.quiet(), registry))
    results: list[Result] = []
    for check in _CHECKS[kind]:
        name = check.__name__.replace("_", " ").strip()
        task.progress(len(results) / len(_CHECKS[kind]), f"Checking {cls.name}: {name}")
        try:
            results.append(within(seconds, partial(_judge, name, check, trial), task))
        except TimeoutError as error:
            trial.context.task.cancel()
            results.append(Result("time", False, f"{name}: {error}."))
            break
    return Report(kind, cls.name, tuple(results))


def assert_conforms(kind: Kind, cls: type, **options: Any) -> None:
    """For pytest: raise `AssertionError` with every failure of the class, created with these options."""
    report = check_plugin(kind, cls, options=options)
    if not report.passed:
        lines = [f"{failure.check}: {failure.detail}" for failure in report.failures]
        raise AssertionError("\n".join([f"The {kind} {report.name!r} fails:", *lines]))


@one_blas_thread(with_scipy=True)  # as in a real fit
def _judge(name: str, check: Check, trial: Trial) -> Result:
    try:
        return Result(name, True, check(trial) or "")
    except Cancelled:
        raise
    except Exception as error:
        return Result(name, False, describe_fault(error, ""))
