"""The mean of several fits. They differ in their rows, their predictors' scales, and whether those have shapes."""

from collections.abc import Callable, Generator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from ppr.arrays import Floats, Ints
from ppr.engine.criteria import make_size, score
from ppr.engine.driver import SPARE_TERMS
from ppr.engine.loss import Loss
from ppr.engine.sample import Sample
from ppr.engine.settings import Settings
from ppr.engine.solver import Assessment
from ppr.errors import Cancelled
from ppr.model import FitPath, Model, Size, Snapshot
from ppr.task import Task
from ppr.threads import thread_count

SHARE = 0.85  # of the rows, for each member; fewer make the members differ more, but weaken each by as much
SCARCE = 0.4  # degrees of freedom for each row, from which spare terms add more noise than an average removes
PLAIN = 3  # one member in this many does without shapes, and so spends its terms differently
TAME = 10.0  # standard deviations; a scale with values further out is tried by no member

Steps = Generator[Snapshot, None, FitPath]
Run = Callable[[Sample, Settings, Task], Steps]


def finish(steps: Steps, each: Callable[[Snapshot], None] = lambda snapshot: None) -> FitPath:
    """Run a fit to its end."""
    try:
        while True:
            each(next(steps))
    except StopIteration as end:
        return end.value


def average(run: Run, x: Floats, sample: Sample, settings: Settings, task: Task) -> Steps:
    """The first member's steps are shown while the others run beside it; then one step as each joins."""
    count, inner = settings.n_average, task.quiet()

    def member(number: int) -> tuple[Ints, Steps]:
        rng, n = np.random.default_rng([settings.seed, number]), len(sample.w)
        keep = np.sort(rng.choice(n, round(SHARE * n), replace=False, shuffle=False))
        own = replace(
            settings, seed=int(rng.integers(2**31)), transform=settings.transform and number % PLAIN != PLAIN - 1
        )
        rows = sample.take(keep)
        return keep[keep < sample.n_held_out], run(_rescaled(rows, rng) if number % 2 else rows, own, inner)

    def whole(number: int) -> tuple[Ints, FitPath]:
        inner.check()
        keep, steps = member(number)
        return keep, finish(steps)

    mean = _Mean(sample, np.asarray(x[sample.rows[: sample.n_held_out]], float), settings)
    # Not joblib's Parallel: a surrounding backend would send these to other processes, which Stop cannot reach.
    with ThreadPoolExecutor(thread_count()) as pool:
        try:
            others = [pool.submit(whole, number) for number in range(1, count)]
            task.progress(0.0, f"Fit 1 of {count}")
            keep, steps = member(0)
            first = yield from steps
            shown = list(first.steps)
            mean.add(keep, first)
            for number, other in enumerate(others, 2):
                task.progress((number - 1) / count, f"Fit {number} of {count}")
                try:
                    keep, path = other.result()
                except Cancelled:
                    break
                if path.stopped:
                    break
                mean.add(keep, path)
                n_terms, error = mean.best()
                build = mean.merger(n_terms)
                shown.append(Snapshot(len(shown), "average", f"averaged {number} fits", n_terms, error, build))
                yield shown[-1]
        finally:
            inner.cancel()
    sizes = tuple(mean.size(n_terms) for n_terms in range(mean.most + 1))
    rows, members = sample.rows[: sample.n_held_out], len(mean.paths)
    return FitPath(
        sizes, sizes[mean.best()[0]], tuple(shown), rows, first.solver, first.criterion, members, task.cancelled
    )


def _rescaled(sample: Sample, rng: np.random.Generator) -> Sample:
    """With about half of the features that have two scales on their other one."""
    features, preferred = sample.units.features, sample.preferred.copy()
    for feature in np.flatnonzero(np.bincount(features) == 2):
        pair = features == feature
        if rng.random() < 0.5 and np.abs(sample.u[:, pair]).max() < TAME:
            preferred[pair] = ~preferred[pair]
    return replace(sample, preferred=preferred)


@dataclass
class _Mean:
    """The members so far, judged on the held-out rows. One that did not reach a size stands in with its largest."""

    sample: Sample
    x: Floats
    settings: Settings

    def __post_init__(self) -> None:
        self.paths: list[FitPath] = []
        self.loss = Loss(self.sample, self.settings.response_weights)
        self.sums = np.zeros((1, 2, len(self.x), self.sample.raw.shape[1]))  # size; fitted or held out; row; response
        self.unscale = np.linalg.pinv(self.loss.units.back)

    @property
    def most(self) -> int:
        return len(self.sums) - 1

    def add(self, keep: Ints, path: FitPath) -> None:
        self.paths.append(path)
        own = np.array([[size.model.sums(self.x)] * 2 for size in path.sizes])
        own[:, 1, keep] = [self.loss.link.apply(size.held_out[: len(keep)]) for size in path.sizes]
        every = np.arange(max(len(own), len(self.sums)))
        self.sums = self.sums.take(every, axis=0, mode="clip") + own.take(every, axis=0, mode="clip")

    def merger(self, n_terms: int) -> Callable[[], Model]:
        """Builds the mean of the members so far."""
        return partial(_merge, [size.model for size in self._sizes(n_terms)])

    def size(self, n_terms: int) -> Size:
        fitted, held_out = (self.sums[n_terms] / len(self.paths) - self.loss.units.level) @ self.unscale
        df = float(np.mean([size.df for size in self._sizes(n_terms)]))
        error = self.loss.mean(fitted)
        assessment = Assessment.of(self.loss, len(self.sample.w), df, error=error, sums=held_out)
        return make_size(n_terms, self.merger(n_terms), error, assessment)

    def best(self) -> tuple[int, float]:
        """The size that is wanted or that the criterion prefers, and its error."""
        wanted, criterion = self.settings.n_terms, self.settings.criterion
        tried = range(self.most + 1) if wanted == "auto" else [min(wanted, self.most)]
        sizes = [self.size(n_terms) for n_terms in tried]
        best = min(
            sizes, key=lambda size: score(size.criteria, criterion, len(self.sample.w), size.n_terms, averaged=True)
        )
        # Terms too doubtful for one fit still help an average, where their noise cancels, unless rows are scarce.
        spare = sizes[min(best.n_terms + SPARE_TERMS, len(sizes) - 1)]
        if best.n_terms and spare.df < SCARCE * len(self.sample.w):
            best = spare
        return best.n_terms, best.error

    def _sizes(self, n_terms: int) -> list[Size]:
        return [path.sizes[min(n_terms, len(path.sizes) - 1)] for path in self.paths]


def _merge(models: list[Model]) -> Model:
    n_features = len(models[0].scaling.centre)
    shapes = list(dict.fromkeys(shape for model in models for shape in model.shapes))
    places = {shape: n_features + k for k, shape in enumerate(shapes)}
    terms = []
    for member, model in enumerate(models):
        columns = [*range(n_features), *map(places.__getitem__, model.shapes)]
        for term in model.terms:
            direction = np.zeros(n_features + len(shapes))
            direction[columns] = term.direction
            terms.append(
                replace(term, direction=direction, coefficients=term.coefficients / len(models), member=member)
            )
    intercept = np.mean([model.intercept for model in models], axis=0)
    return replace(models[0], intercept=intercept, terms=tuple(terms), shapes=tuple(shapes))
