"""The model as a Python file that needs only numpy."""

from pprint import pformat

from ppr import __version__
from ppr.pipeline import Trained
from ppr.report.export.scorer import describe_scorer
from ppr.report.templating import templates


def export_python(trained: Trained) -> str:
    """Users' names appear only inside string literals."""
    scorer = describe_scorer(trained)
    literal = pformat(scorer, width=116, compact=True, sort_dicts=False)
    return templates().get_template("model.py.jinja").render(version=__version__, literal=literal, **scorer)
