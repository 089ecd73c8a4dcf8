"""The options that commands share, as they were typed."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, Option

Data = Annotated[
    str, Argument(metavar="DATA", help="A table's file, a .ppr project, or a sample such as sample:boston.")
]
ModelFile = Annotated[Path, Argument(metavar="MODEL", help="A .ppr file.")]
ModelName = Annotated[str | None, Option("--model", metavar="NAME", help="Which of the file's models to use.")]
Json = Annotated[bool, Option("--json", help="Print the result as JSON.")]
Texts = list[str] | None


def flag(metavar: str, help: str, *names: str) -> Any:
    return Option(*names, metavar=metavar, help=help)


@dataclass(frozen=True)
class Columns:
    target: Annotated[Texts, flag("COLUMN", "The column to predict. Repeat it for several.", "--target", "-y")] = None
    predictor: Annotated[Texts, flag("COLUMN", "Use only these predictors. Repeatable.", "--predictor", "-x")] = None
    ignore: Annotated[Texts, flag("COLUMN", "Leave this predictor out. Repeatable.")] = None
    weight: Annotated[str | None, flag("COLUMN", "The rows' weights.")] = None
    group: Annotated[str | None, flag("COLUMN", "Rows that share a value stay together in folds.")] = None
    exposure: Annotated[str | None, flag("COLUMN", "What the target grows in proportion to, such as years.")] = None
    count: Annotated[str | None, flag("COLUMN", "How many cases each row stands for.")] = None
    time: Annotated[str | None, flag("COLUMN", "Validate forward along this column.")] = None
    auto_roles: Annotated[bool | None, Option(help="Recognise a group, a time and a count, as by default.")] = None
    keep_strays: Annotated[bool | None, Option(help="Fit responses that lie far from all others, too.")] = None
    increasing: Annotated[Texts, flag("COLUMN", "The prediction may not fall as this rises. Repeatable.")] = None
    decreasing: Annotated[Texts, flag("COLUMN", "The prediction may not rise as this rises. Repeatable.")] = None
    order: Annotated[Texts, flag("COLUMN=A,B,C", "A category's levels, lowest first. Repeatable.")] = None
    derive: Annotated[Texts, flag("NAME=FORMULA", "Add a column, as in 'rate=claims / years'. Repeatable.")] = None
    category: Annotated[Texts, flag("COLUMN", "Treat its numbers as levels. Repeatable.")] = None
    number: Annotated[Texts, flag("COLUMN", "Treat it as a quantity. Repeatable.")] = None
    log: Annotated[Texts, flag("COLUMN", "Take its logarithm. Repeatable.")] = None
    sqrt: Annotated[Texts, flag("COLUMN", "Take its square root. Repeatable.")] = None
    exclude_rows: Annotated[str | None, flag("ROWS", "Rows to leave out, counted from 1, such as 3,10-12.")] = None
    task: Annotated[
        Literal["auto", "regression", "classification"] | None, Option(help="Auto takes text or two values as classes.")
    ] = None


@dataclass(frozen=True)
class Method:
    learner: Annotated[str | None, flag("NAME", "ppr (the default), additive, boosting, linear, mars, ...")] = None
    family: Annotated[
        str | None, flag("NAME", "auto (the default), gaussian, poisson, gamma, tweedie, proportion, robust, ...")
    ] = None
    quantile: Annotated[str | None, flag("P", "Predict this quantile, such as 0.9, in place of the mean.")] = None
    family_option: Annotated[Texts, flag("NAME=VALUE", "An option of the family. Repeatable.")] = None
    smoother: Annotated[str | None, flag("NAME", "spline (the default), supersmoother, hermite, hermite_auto, ...")] = (
        None
    )
    terms: Annotated[str | None, flag("N", "How many terms to keep, or auto.")] = None
    max_terms: Annotated[str | None, flag("M", "How many terms to grow before pruning.")] = None
    max_predictors: Annotated[str | None, flag("K", "The most predictors in a term; 1 is additive.")] = None
    solver: Annotated[str | None, flag("NAME", "auto, joint or backfit.")] = None
    average: Annotated[str | None, flag("N", "Average this many fits.")] = None
    option: Annotated[Texts, flag("NAME=VALUE", "An option of the learner; see `ppr options`. Repeatable.")] = None
    smoother_option: Annotated[Texts, flag("NAME=VALUE", "An option of the smoother. Repeatable.")] = None
    classifier: Annotated[str | None, flag("NAME", "calibrated (the default), largest_score, ...")] = None
    classifier_option: Annotated[Texts, flag("NAME=VALUE", "An option of the classifier. Repeatable.")] = None
    seed: Annotated[int | None, Option(metavar="K", min=0, help="The same seed gives the same model and folds.")] = None


@dataclass(frozen=True)
class Deciding:
    positive: Annotated[str | None, flag("CLASS", "The class of interest.")] = None
    prior: Annotated[Texts, flag("CLASS=SHARE", "The class's share where the model will be used. Repeatable.")] = None
    cost: Annotated[Texts, flag("ACTUAL:PREDICTED=COST", "The price of an outcome, as in Bad:Good=5. Repeatable.")] = (
        None
    )
    threshold: Annotated[float | None, flag("P", "Choose the positive class from this probability on.")] = None


@dataclass(frozen=True)
class Folds:
    folds: Annotated[int | None, flag("K", "How many folds. By default 10, or fewer on a large table.")] = None
    repeats: Annotated[int | None, flag("N", "Deal the folds this many times.")] = None
    holdout: Annotated[float | None, flag("SHARE", "Set this share of rows aside once, in place of folds.")] = None
    test: Annotated[Path | None, flag("FILE", "Score this table, in place of folds.")] = None
    stratified: Annotated[bool | None, Option(help="Give every fold the same mix of classes, as by default.")] = None
    metric: Annotated[str | None, flag("NAME", "rmse, mae, r2, deviance, pinball, log_loss, auc, error_rate, ...")] = (
        None
    )


@dataclass(frozen=True)
class Reading:
    sheet: Annotated[str | None, flag("NAME", "Which sheet of a workbook to read.")] = None
    separator: Annotated[str | None, flag("MARK", "comma, semicolon, tab, space, pipe or any character.")] = None
    decimal: Annotated[Literal[".", ","] | None, Option(help="The decimal mark.")] = None
    encoding: Annotated[str | None, flag("NAME", "Such as utf-8, cp1250 or shift_jis.")] = None
    skip_rows: Annotated[int | None, flag("N", "How many rows lie above the table.")] = None
    header: Annotated[bool | None, Option(help="Whether the first row holds the column names.")] = None
    date_order: Annotated[Literal["dmy", "mdy", "ymd"] | None, Option(help="How to read 01/02/03.")] = None
    missing: Annotated[Texts, flag("TEXT", "A further spelling of a missing value. Repeatable.")] = None
    keep_all: Annotated[bool, Option("--keep-all", help="Keep total rows, footnotes and row numbers.")] = False
    types: Annotated[
        Texts, flag("COLUMN=TYPE", "number, text, date, time, duration or boolean. Repeatable.", "--type")
    ] = None


@dataclass(frozen=True, kw_only=True)
class Request:
    """All that the learning commands have in common."""

    data: Data
    out: Annotated[Path | None, flag("FILE.ppr", "Save the table, the model and the results here.")] = None
    overwrite: Annotated[bool, Option("--overwrite", help="Let --out replace a project that holds other work.")] = False
    as_json: Json = False
    columns: Columns
    method: Method
    deciding: Deciding
    reading: Reading
