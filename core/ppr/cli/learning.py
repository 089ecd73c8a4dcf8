"""The commands that learn from a table: fit, validate, tune and compare."""

from typing import Annotated, Literal

from typer import Argument, Option

from ppr.cli.flags import Folds, Request, Texts, flag
from ppr.cli.output import print_blocks


def fit(request: Request) -> None:
    """Fit a model to a table."""
    from ppr.cli.job import open_job
    from ppr.cli.results import fit_json

    with open_job("fit", request) as job:
        trained = job.fit()
        findings = [] if request.as_json else job.findings(trained)
        job.finish([*findings, *trained.blocks(job.registry)], fit_json(trained))


def validate(
    request: Request,
    folds: Folds,
    sizes: Annotated[int, Option(metavar="N", help="Also measure PPR with 1 to N terms; past 8, while more help.")] = 0,
) -> None:
    """Measure a method on rows it has not seen."""
    from dataclasses import replace

    from ppr.cli.job import open_job
    from ppr.cli.results import validation_json
    from ppr.workflows.validate import validate

    with open_job("validate", request, folds) as job:
        plan = replace(job.project.plan, max_terms=sizes)
        result = validate(job.frame, job.project.recipe, plan, job.registry, job.task, job.test)
        job.fit_if_saving(result.recipe, validation=result)
        job.finish(result.blocks(), validation_json(result))


def tune(
    request: Request,
    folds: Folds,
    grid: Annotated[Texts, flag("NAME=A,B,C", "Values to try, as in n_terms=1,2,3. Repeatable.")] = None,
) -> None:
    """Try a grid of settings, and keep the best."""
    from ppr.cli.job import open_job
    from ppr.cli.parsing import pairs
    from ppr.cli.results import tuning_json
    from ppr.workflows.tune import tune

    values = {name: [value.strip() for value in text.split(",")] for name, text in pairs(grid, "--grid", True).items()}
    with open_job("tune", request, folds) as job:
        result = tune(job.frame, job.project.recipe, values, job.project.plan, job.registry, job.task, job.test)
        job.fit_if_saving(result.best_recipe, tuning=result)
        job.finish(result.blocks(), tuning_json(result))


def compare(
    request: Request,
    folds: Folds,
    learners: Annotated[str | None, flag("A,B,C", "Which learners to compare. By default, all that suit.")] = None,
    nested: Annotated[bool, Option("--tune/--no-tune", help="Tune each learner inside each fold.")] = True,
) -> None:
    """Find which method predicts best, and by how much."""
    from dataclasses import replace

    from ppr.cli.job import open_job
    from ppr.cli.results import comparison_json
    from ppr.figures import Table, Text
    from ppr.workflows.compare import compare

    names = None if learners is None else learners.replace(",", " ").split()
    with open_job("compare", request, folds) as job:
        result = compare(
            job.frame, job.project.recipe, names, job.project.plan, job.registry, job.task, job.test, nested
        )
        job.project = replace(job.project, comparison=result)
        own = (row for row in result.ranked if row.name == result.recipe.learner)
        job.fit_if_saving(next(own, result.rows[0]).recipe)
        shown = [block for block in result.blocks() if isinstance(block, Text | Table)]  # the bars repeat the table
        job.finish(shown, comparison_json(result))


def options(
    kind: Literal["learner", "smoother", "classifier", "family"],
    name: Annotated[str | None, Argument(help="One plugin. By default, all of the kind.")] = None,
) -> None:
    """List the options of learners, smoothers, classifiers or families."""
    from ppr.cli.inputs import open_registry
    from ppr.figures import Text
    from ppr.plugin.options import describe_options

    registry = open_registry()
    for plugin in registry.names(kind) if name is None else [name]:
        described = describe_options(registry.get(kind, plugin))
        lines = [f"{o.name}={o.default}: {o.wanted}. {o.help}" for o in described if o.kind != "mapping"]
        print_blocks([Text("\n".join(lines) or "No options.", f"{plugin} ({registry.title(kind, plugin)})")])
