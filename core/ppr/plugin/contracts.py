"""What classifiers and learners are given, and what they must give back."""

from dataclasses import KW_ONLY, dataclass, field
from typing import TYPE_CHECKING, ClassVar, Protocol

from ppr.arrays import Floats, Ints, State
from ppr.family import Family, Gaussian, Multinomial
from ppr.task import Task

if TYPE_CHECKING:
    from ppr.plugin.registry import Registry


@dataclass(frozen=True, eq=False)
class Problem:
    """The training rows, encoded. Every array is finite and read-only."""

    x: Floats  # rows by features, in the user's units; a level of a factor is a 0/1 column
    y: Floats  # rows by responses; for classes, a 0/1 column for each class, all of them present
    w: Floats  # positive
    features: tuple[str, ...]
    outputs: tuple[str, ...]  # the names of the responses or classes
    classes: bool = False
    groups: Ints | None = None  # rows of one group must stay together in any inner validation
    _: KW_ONLY
    family: Family = field(default_factory=Gaussian)  # for classes it is always `Multinomial`
    offset: Floats | None = None  # the log of each row's exposure
    blocks: Ints | None = None  # for each feature, the number of its predictor; None if each is its own
    monotone: Ints | None = None  # for each feature, 1 or -1 if the prediction must never fall or rise with it, else 0
    time: Floats | None = None  # each row's time; any inner validation must then run forward

    def __post_init__(self) -> None:
        if self.classes:
            object.__setattr__(self, "family", Multinomial())

    @property
    def labels(self) -> Ints:
        """Each row's class, as a position in `outputs`."""
        return self.y.argmax(axis=1)


@dataclass(frozen=True, eq=False)
class Context:
    seed: int
    task: Task
    registry: Registry


class Learner(Protocol):
    """A whole model, as a frozen dataclass whose fields are its options.

    Optional class attributes: `title`; `tasks`, a subset of ("regression", "classification"); and
    `gives_scores = True` when class outputs are scores that a classifier plugin must turn into probabilities.
    With `takes_family = True` it is given the raw response and the offset, fits by `problem.family`, and predicts for
    one unit of exposure; any other learner is given rates. With `takes_monotone = True` it honours `problem.monotone`.
    Optional methods:
    - `grid(problem) -> dict[str, list]`: the default tuning grid.
    - `describe(state, features, outputs) -> list[Block]`: the learner's own view.
    - `held_out(state) -> (rows, outputs)`: out-of-sample outputs for training rows. Without it the host
      cross-validates when it needs them, for calibration and intervals.
    """

    name: ClassVar[str]

    def fit(self, problem: Problem, context: Context) -> State:
        """JSON values and arrays. A PPR fit may also hold a `FitPath` under the key "path"."""

    def predict(self, state: State, x: Floats) -> Floats:
        """Rows by outputs: responses, class probabilities or class scores."""


class Classifier(Protocol):
    """A rule from class scores to probabilities, as a frozen dataclass whose fields are its options."""

    name: ClassVar[str]

    def fit(self, scores: Floats, labels: Ints, w: Floats) -> State:
        """`scores` are out-of-sample, rows by classes; `labels` are positions among those classes."""

    def probabilities(self, state: State, scores: Floats) -> Floats:
        """Rows by classes, each row summing to one."""
