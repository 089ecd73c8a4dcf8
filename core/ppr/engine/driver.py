"""Grow, refit, prune and thin: the one procedure that both solvers serve."""

from collections.abc import Generator
from dataclasses import dataclass, field
from functools import cached_property

from ppr.engine.criteria import find_criteria, highest_bar, loading_price, make_size, score
from ppr.engine.sample import Sample
from ppr.engine.settings import MAX_TERMS, Settings
from ppr.engine.solver import Assessment, Fit, Solver
from ppr.errors import Cancelled
from ppr.model import FitPath, Size, Snapshot
from ppr.model.path import Phase
from ppr.task import Task

AUTO_TERMS = 20  # forcing more measured no better; terms capped at a few predictors may go on to MAX_TERMS
SPARE_TERMS = 2  # grown past the size that is wanted or best, to be pruned again
MOST_CLASS_TERMS = 10  # that classes are given before the criterion has a say
GROWING, PRUNING = 0.7, 0.95  # how far the progress bar is when each ends


@dataclass(frozen=True)
class _Kept[F: Fit]:
    fit: F
    assessment: Assessment
    score: float
    hasty: bool

    @property
    def rank(self) -> tuple[bool, int, float]:
        """Among fits of one size. One that has found more influential rows is no longer bent by them."""
        return self.hasty, -len(self.assessment.influential), self.score

    @cached_property
    def size(self) -> Size:
        return make_size(len(self.fit.ids), self.fit.model, self.fit.error, self.assessment, self.hasty)


@dataclass
class Driver[F: Fit]:
    solver: Solver[F]
    name: str
    sample: Sample
    settings: Settings
    task: Task
    steps: list[Snapshot] = field(default_factory=list)
    best: dict[int, _Kept[F]] = field(default_factory=dict)  # by number of terms
    thinned: list[_Kept[F]] = field(default_factory=list)

    def run(self) -> Generator[Snapshot, None, FitPath]:
        fit = self.solver.start()
        self.best[0] = self._judge(fit, hasty=False)
        try:
            if self.sample.u.size and self.sample.y.size:
                fit = yield from self._grow(fit)
                yield from self._prune(fit)
            for size, kept in self.best.items():
                if (fit := self.solver.finish(kept.fit)) is not kept.fit:
                    self.best[size] = self._judge(fit, kept.hasty)
            yield from self._thin()
        except Cancelled:
            if len(self.best) == 1:
                raise
        return self._path()

    def _grow(self, fit: F) -> Generator[Snapshot, None, F]:
        settings, wanted = self.settings, self.settings.n_terms
        automatic = MAX_TERMS if settings.max_predictors else AUTO_TERMS
        most = settings.max_terms or (automatic if wanted == "auto" else min(wanted + SPARE_TERMS, MAX_TERMS))
        all_the_way = wanted != "auto" or settings.every_size
        for size in range(1, most + 1):
            self.task.check()
            expected = most if all_the_way else min(most, size + SPARE_TERMS)
            self.task.progress(GROWING * (size - 1) / expected, f"Growing term {size}")
            fit = self.solver.grow(fit, size - 1)
            yield self._snapshot(fit, "grow", f"grew term {size}")
            fit = yield from self._refit(fit, growing_on=size < most)
            spent = size - self._best_size() >= SPARE_TERMS or fit.error <= settings.absolute_tolerance
            if spent and not all_the_way and size > self._class_terms:
                break
        return fit

    def _prune(self, fit: F) -> Generator[Snapshot]:
        top = len(fit.ids)
        while len(fit.ids) > self._fewest():
            self.task.check()
            done = PRUNING - (PRUNING - GROWING) * len(fit.ids) / top
            self.task.progress(done, f"Pruning to {_terms(len(fit.ids) - 1)}")
            before, fit = fit, self.solver.prune(fit)
            (dropped,) = set(before.ids) - set(fit.ids)
            yield self._snapshot(fit, "prune", f"pruned term {dropped + 1}")
            fit = yield from self._refit(fit, growing_on=False)

    def _thin(self) -> Generator[Snapshot]:
        if not (size := self._chosen_size()):
            return
        whole = self.best[size]
        self.task.progress(PRUNING, "Dropping predictors from the terms")
        for fit in self.solver.thin(whole.fit):
            kept = self._judge(fit, whole.hasty)
            if self.thinned:
                yield self._snapshot(fit, "thin", f"thinned to {kept.assessment.loadings:,} loadings")
            if self.thinned and self.thinned[-1].assessment.loadings <= kept.assessment.loadings:
                self.thinned.pop()  # it lost only shapes, and a user chooses by loadings
            self.thinned.append(kept)
            self.best[size] = self._choose_thinned()

    def _choose_thinned(self) -> _Kept[F]:
        if (wanted := self.settings.n_loadings) is not None:
            return min(self.thinned, key=lambda kept: abs(kept.assessment.loadings - wanted))
        # The first thinning drops only loadings under their own standard error, which no reader would miss.
        eligible = [kept for kept in self.thinned if kept.assessment.bar]
        eligible = [kept for kept in eligible if kept.assessment.bar <= highest_bar(kept.assessment)]
        if not eligible or eligible[0].assessment.bar > 1:
            eligible.append(self.thinned[0])
        return min(eligible, key=lambda kept: kept.score + loading_price(kept.assessment))

    @property
    def _class_terms(self) -> int:
        """Several classes get a term for each contrast before any is refitted closely, or the first would take all.

        It would lay the classes out along its one curve, which no later term can undo.
        """
        return min(self.sample.y.shape[1], MOST_CLASS_TERMS) if self.sample.family.link == "softmax" else 0

    def _chosen_size(self) -> int:
        if self.thinned:
            return len(self.thinned[0].fit.ids)
        wanted = self.settings.n_terms
        return wanted if wanted != "auto" and wanted in self.best else self._best_size(final=True)

    def _fewest(self) -> int:
        if self.settings.every_size:
            return 1
        return max(1, self._best_size(final=True) - 1) if self.settings.n_terms == "auto" else self.settings.n_terms

    def _refit(self, fit: F, growing_on: bool) -> Generator[Snapshot, None, F]:
        """Also remembers the better of the grown and the pruned model of each size."""
        hasty = self._hasty(len(fit.ids), growing_on)
        fit = self.solver.refit(fit, hasty)
        new, old = self._judge(fit, hasty), self.best.get(len(fit.ids))
        if old is None or new.rank <= old.rank:
            self.best[len(fit.ids)] = new
        yield self._snapshot(fit, "refit", f"refitted {_terms(len(fit.ids))}")
        return fit

    def _hasty(self, size: int, growing_on: bool) -> bool:
        settings = self.settings
        if growing_on and size < self._class_terms:
            return True
        if settings.refine != "auto":
            return settings.refine == "none"
        if settings.n_terms != "auto" and not settings.every_size:
            return growing_on or size != settings.n_terms
        return size > max(self._best_size(), self._class_terms) + SPARE_TERMS + 1

    def _judge(self, fit: F, hasty: bool) -> _Kept[F]:
        assessment = self.solver.assess(fit)
        criteria, settings = find_criteria(assessment), self.settings
        own = score(criteria, settings.criterion, assessment.rows, len(fit.ids), averaged=settings.n_average > 1)
        return _Kept(fit, assessment, own, hasty)

    def _snapshot(self, fit: F, phase: Phase, text: str) -> Snapshot:
        self.steps.append(Snapshot(len(self.steps), phase, text, len(fit.ids), fit.error, fit.model))
        return self.steps[-1]

    def _best_size(self, final: bool = False) -> int:
        """A hasty fit is flattered by terms that have not finished shrinking. The final choice has no flat term."""
        doubted = self.settings.every_size and self.settings.refine == "auto"
        ranks = {
            size: (doubted and kept.hasty, final and kept.assessment.idle, kept.score)
            for size, kept in self.best.items()
        }
        return min(ranks, key=ranks.__getitem__)

    def _path(self) -> FitPath:
        chosen = self.best[self._chosen_size()]
        return FitPath(
            sizes=tuple(kept.size for _, kept in sorted(self.best.items())),
            chosen=chosen.size,
            steps=tuple(self.steps),
            held_out_rows=self.sample.rows[: self.sample.n_held_out],
            solver=self.name,
            criterion=self.settings.criterion,
            stopped=self.task.cancelled,
            thinned=tuple(kept.size for kept in self.thinned) if len(self.thinned) > 1 else (),
            influential=chosen.assessment.influential,
        )


def _terms(count: int) -> str:
    return f"{count} term{'s' * (count != 1)}"
