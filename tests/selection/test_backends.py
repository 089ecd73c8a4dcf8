import os
import threading
from dataclasses import dataclass

import joblib
import numpy as np
import pytest
from threadpoolctl import threadpool_info

from ppr.selection import Plan
from ppr.selection.parallel import run_jobs
from ppr.task import Task
from ppr.workflows.compare import compare
from ppr.workflows.tune import tune
from ppr.workflows.validate import validate


@pytest.mark.skipif(joblib.cpu_count() < 2, reason="needs two cores")
def test_jobs_run_side_by_side_on_threads_with_one_blas_thread_each():
    meeting = threading.Barrier(2, timeout=30)

    def job(task):
        meeting.wait()
        return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}

    assert all(threads <= {1} for _, threads in run_jobs([(0, job), (1, job)], Task()))


@pytest.mark.long
def test_a_local_dask_cluster_gives_the_same_results(table, recipe, registry):
    distributed = pytest.importorskip("distributed")

    @dataclass(frozen=True)
    class Where:
        name = "where"

        def fit(self, problem, context):
            return {"process": os.getpid()}

        def predict(self, state, x):
            return np.zeros((len(x), 1))

    plan, registry = Plan(folds=2, max_terms=0), registry.including("learner", Where)

    def run():
        task = Task(on_progress=lambda *_, lock=threading.Lock(): None)  # noqa: B008 (like a window's, it cannot be sent)
        process = validate(table, recipe("line", "where"), plan, registry, task).models[0].state["process"]
        tuning = tune(table, recipe("line"), {"penalty": [0, 100]}, plan, registry, task)
        comparison = compare(table, recipe("line"), ["linear", "baseline"], plan, registry, task)
        return process, [trial.score.metrics["rmse"] for trial in tuning.trials], comparison.verdict

    here = run()
    loopback = {
        "host": "127.0.0.1",
        "dashboard_address": None,
        "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"},
    }
    with (
        distributed.LocalCluster(n_workers=1, threads_per_worker=2, **loopback) as cluster,
        distributed.Client(cluster),
        joblib.parallel_config(backend="dask"),
    ):
        there = run()
    assert here[0] == os.getpid() != there[0]
    assert there[1:] == (pytest.approx(here[1]), here[2])
