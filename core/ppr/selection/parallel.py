"""Running folds side by side: on threads, or on whatever backend joblib has been given."""

from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from functools import partial
from itertools import product
from typing import Any

from ppr.errors import Cancelled, PPRError
from ppr.plugin.patience import stoppable
from ppr.task import Task
from ppr.threads import one_blas_thread

MOST_THREADS = 8  # each holds a copy of its fold, and they share one interpreter


class _JobTask(Task):
    """Stops with the whole run. Sent to another process it becomes a plain task, and its job runs to the end."""

    def __reduce__(self) -> tuple[Any, ...]:
        return Task, ()


def run_jobs[K, R](jobs: Iterable[tuple[K, Callable[[Task], R]]], task: Task) -> Generator[tuple[K, R | PPRError]]:
    """Yield each job's key with its result, or with the error that ended it, as they finish. Stop ends the stream."""
    from joblib import Parallel, cpu_count, delayed
    from joblib.parallel import get_active_backend

    inner = _JobTask(parent=task)
    backend, n_jobs = get_active_backend()
    everywhere = -1 if type(backend).__name__.startswith("Dask") else min(cpu_count(), MOST_THREADS)
    parallel = Parallel(n_jobs or everywhere, prefer="threads", batch_size=1, return_as="generator_unordered")
    with one_blas_thread(with_scipy=True):
        results = parallel(delayed(_attempt)(key, job, inner) for key, job in jobs if not inner.cancelled)
        try:
            for key, result in results:
                if not isinstance(result, Cancelled):
                    yield key, result
        except GeneratorExit:
            inner.cancel()
            list(results)
            raise
        finally:
            inner.cancel()


def _attempt[K, R](key: K, job: Callable[[Task], R], task: Task) -> tuple[K, R | PPRError]:
    try:
        return key, stoppable(partial(job, task), task)
    except PPRError as error:
        return key, error


def run_on_folds[R](
    works: Sequence[Callable[[Any, Task], R]], splits: Sequence[Any], names: Sequence[str], task: Task
) -> Iterator[tuple[int, list[R] | PPRError]]:
    """Run each piece of work on every split. Yield its position with its folds' results in order, or its first error.

    One that fails is given up, and the others go on.
    """
    results: list[dict[int, R]] = [{} for _ in works]
    failed: set[int] = set()
    pairs = product(range(len(works)), range(len(splits)))
    jobs = (((i, k), partial(works[i], splits[k])) for i, k in pairs if i not in failed)
    if not works:
        return
    task.progress(0.0, names[0])
    for count, ((i, k), result) in enumerate(run_jobs(jobs, task), 1):
        if i in failed:
            continue
        if isinstance(result, PPRError):
            failed.add(i)
            yield i, result
            continue
        results[i][k] = result
        task.progress(count / (len(works) * len(splits)), f"{names[i]}: {len(results[i])} of {len(splits)} folds")
        if len(results[i]) == len(splits):
            yield i, [results[i].pop(k) for k in range(len(splits))]
