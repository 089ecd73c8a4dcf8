"""The model as a Python file that needs only numpy."""

from collections.abc import Mapping, Sequence
from pprint import pformat

from ppr import __version__
from ppr.data import calendar, variables
from ppr.data.read.missing import BLANKS
from ppr.family import links
from ppr.pipeline import Trained
from ppr.report.export.scorer import LOOSE_TRUTHS, TRUTHS, describe_scorer
from ppr.report.templating import templates


def export_python(trained: Trained, missing: Sequence[str] = (), units: Mapping[str, str] | None = None) -> str:
    """`missing` and `units` are as in the training file's read options. Users' text appears only in string literals."""
    scorer = describe_scorer(trained, missing, units or {})
    constants = {
        "blanks": BLANKS,
        "spaces": variables.SPACES,
        "punctuation": variables.PUNCTUATION,
        "truths": TRUTHS,
        "loose_truths": LOOSE_TRUTHS,
        "days_a_year": calendar.DAYS_A_YEAR,
        "largest_log": links.LARGEST_LOG,
        "largest_logit": links.LARGEST_LOGIT,
    }
    template = templates().get_template("model.py.jinja")
    return template.render(
        version=__version__,
        literal=pformat(scorer, width=116, compact=True, sort_dicts=False),
        **{name: ascii(value) for name, value in constants.items()},
        **scorer,
    )
