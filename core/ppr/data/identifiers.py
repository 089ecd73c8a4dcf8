"""Columns whose values are labels, whatever they look like: identifiers of rows or of groups, and numeric codes."""

import re
from dataclasses import dataclass

import numpy as np
import polars as pl

from ppr.arrays import Floats
from ppr.data.columns import as_labels, as_numbers, type_of
from ppr.data.roles import Roles
from ppr.data.wording import quote

# The last word of a name that numbers or labels something.
_SURE_TAGS = {"id", "uuid", "guid", "identifier", "mrn", "ssn", "pid", "uid", "hhid"}
_TAGS = _SURE_TAGS | {"key", "nr", "nbr", "no", "num", "number", "ref", "code", "name", "#"}
_ROW_WORDS = {"key", "index", "idx", "row", "rownum", "obs", "nr", "no", "number", "serial", "case", "record", "#"}
# Things that are measured again and again, and of which new data will bring new ones.
_INDIVIDUALS = {
    *("patient", "subject", "subj", "participant", "person", "individual", "respondent", "student", "pupil", "child"),
    *("customer", "cust", "client", "user", "member", "employee", "account", "household", "family", "donor", "player"),
    *("speaker", "athlete", "borrower", "policy", "animal", "mouse", "rat", "chick", "cow", "specimen", "device"),
}
# Things that new data will have the same few of. Their numbers are the levels of an ordinary factor.
_FACTORS = {
    *("category", "cat", "type", "class", "kind", "status", "group", "segment", "channel", "brand", "genre", "colour"),
    *("color", "region", "state", "country", "county", "city", "district", "zone", "neighborhood", "neighbourhood"),
    *("department", "dept", "industry", "sector", "occupation", "species", "treatment", "condition", "language"),
    *("education", "race", "ethnicity", "diagnosis", "source", "method", "model", "make", "variety", "location"),
    *("store", "shop", "branch", "outlet", "product", "item", "sku", "route", "station", "supplier", "vendor"),
}
# Things that hold many individuals. With few of them they are a factor, and with many a sample from more.
_CLUSTERS = {"hospital", "clinic", "school", "site", "firm", "company", "cluster", "herd", "litter", "village", "case"}
_OCCASIONS = {"year", "quarter", "month", "week", "day", "date", "hour", "time", "period", "wave", "level", "grade"}
_POSTCODES = {"zip", "zipcode", "postcode", "postalcode", "postal", "plz", "pincode", "postleitzahl", "cep", "zcta"}
_CODES = _POSTCODES | {"code", "cd", "fips", "naics", "sic", "nace", "mcc", "isco", "drg", "tract"}
# As a whole name, these head the numbers of places. With another word, as in `district_size`, they need not.
_PLACES = {"district", "region", "county", "state", "country", "province", "department", "store", "branch", "ward"}
# subj-17, ID0042 or a hash. Not P001, which is as likely a product as a patient.
_SPELLING = rf"(?i)^(({'|'.join(sorted(_INDIVIDUALS))}|id)[\W_]*\d+|[0-9a-f-]{{16,}})$"

MIN_INDIVIDUALS = 5  # one for each of the usual five folds
MIN_GROUPS = 21  # with fewer, a `school_id` is more likely a factor whose levels will all come again
REPEATING = 0.9  # a column with more distinct values than this share of its rows names rows, not groups
SAMPLE = 2000  # of the rows whose spelling is looked at


@dataclass(frozen=True)
class Finding:
    column: str
    sentence: str


def find_group(frame: pl.DataFrame, roles: Roles) -> Finding | None:
    """A repeating identifier, such as `patient_id`, whose rows belong in the same fold."""
    taken = set(roles.columns) - set(roles.predictors)
    found = [column for column in frame if column.name not in taken and is_repeating_identifier(column)]
    if not found:
        return None
    column = max(found, key=lambda column: (_names_individuals(_words(column.name)), column.n_unique()))
    groups = column.drop_nulls().n_unique()
    return Finding(
        column.name,
        f"{quote(column.name)} is the group: it looks like an identifier that repeats ({groups:,} values), so rows "
        "that share it are held out together.",
    )


def is_repeating_identifier(column: pl.Series) -> bool:
    words = _words(column.name)
    if _names_individuals(words):
        # A bare `subject` may be "Maths", and a bare `household` its size: these need more values to convince.
        fewest = MIN_INDIVIDUALS if len(words) > 1 else 2 * MIN_INDIVIDUALS
        if len(words) == 1 and type_of(column) == "text" and not _spelling(column).str.contains(r"\d").all():
            fewest = MIN_GROUPS
    elif (_FACTORS | _OCCASIONS | _CODES) & set(words):
        return False
    elif words in (["id"], ["uuid"], ["identifier"], ["mrn"]):
        fewest = MIN_INDIVIDUALS
    elif _names_identifier(words) or _looks_like_identifier(column):
        fewest = MIN_GROUPS
    else:
        return False
    if type_of(column) != "text" and _whole_numbers(column) is None:
        return False
    sizes = (column.drop_nans() if column.dtype.is_float() else column).drop_nulls().unique_counts().to_numpy()
    if not fewest <= len(sizes) <= REPEATING * sizes.sum():
        return False
    # Where one value fills a third of the table, it is a count or a placeholder, and no folds could be balanced.
    return bool(sizes.max() <= sizes.sum() / 3)


def why_identifier(column: pl.Series) -> str | None:
    """Why a column only names rows or groups of them, and so cannot predict."""
    if is_repeating_identifier(column):
        return "it looks like an identifier that repeats"
    if type_of(column) == "text":
        labels = as_labels(column).drop_nulls()
        present, distinct = len(labels), labels.n_unique()
        if (present >= 5 and distinct == present) or (present >= 20 and distinct > REPEATING * present):
            return "it looks like an identifier, as nearly every row has its own value"
        return None
    values = _whole_numbers(column)
    if values is None or len(values) < 5:
        return None
    words = _words(column.name)
    sure = _names_identifier(words)
    if sure or (words and words[-1] in _ROW_WORDS):
        distinct = len(np.unique(values))
        if distinct == len(values) or (sure and distinct > max(REPEATING * len(values), MIN_GROUPS)):
            return "it looks like an identifier, by its name and its values"
    if len(values) >= 20 and values[0] in (0, 1) and (np.diff(values) == 1).all():
        return "it looks like an identifier, as it only numbers the rows"
    return None


def find_codes(frame: pl.DataFrame, roles: Roles) -> dict[str, str]:
    """A sentence for each numeric predictor that is a code, such as a postcode, and so better used as a category."""
    target = frame[roles.targets[0]] if roles.targets else None
    reasons = {name: _why_code(frame[name], target) for name in roles.predictors if name not in roles.kinds}
    return {
        name: f"{quote(name)} is used as a category, not as a quantity: {why}." for name, why in reasons.items() if why
    }


def is_postcode(name: str) -> bool:
    words = [word for word in _words(name) if not word.isdigit()]
    return bool(_POSTCODES & {"".join(words[-1:]), "".join(words[-2:])})


def _why_code(column: pl.Series, target: pl.Series | None) -> str | None:
    values = _whole_numbers(column)
    if values is None or values.min() < 0:
        return None
    words = _words(column.name)
    # `zip_income` and `lines_of_code` are quantities; `zip5`, `zip_code` and `home_zip` are codes.
    stem = [word for word in words if not word.isdigit()]
    named = bool(stem) and "of" not in stem and (stem[-1] in _CODES or _names_identifier(words))
    if (named or " ".join(words) in _PLACES) and not _OCCASIONS & set(words):
        distinct = len(np.unique(values))
        if 2 < distinct <= REPEATING * len(values):
            return "its name says that its numbers are codes"
    elif target is not None and _written_as_codes(values) and _order_means_nothing(column, target):
        return f"its numbers look like codes, and their order says nothing about {quote(target.name)}"
    return None


def _written_as_codes(values: Floats) -> bool:
    """Numbers of four to six digits that repeat, and are neither years nor round amounts."""
    low, high = values.min(), values.max()
    if low < 1000 or high >= 1e6 or high < 2200:
        return False
    levels = np.unique(values)
    same_length = len(str(int(high))) == len(str(int(low))) or high < 1e5  # 02134 loses its zero
    return bool(same_length and 10 <= len(levels) <= len(values) / 5 and (levels % 5 == 0).mean() < 0.6)


def _order_means_nothing(column: pl.Series, target: pl.Series) -> bool:
    """Whether the target differs clearly between values, but neighbouring values are no more alike than any two."""
    if type_of(target) == "text":
        target = as_labels(target) == as_labels(target).drop_nulls().mode().min()
    pairs = pl.DataFrame({"x": as_numbers(column), "y": as_numbers(target)}).drop_nans()
    pairs = pairs.with_columns(pl.col("y").rank())
    levels = pairs.group_by("x").agg(mean=pl.col("y").mean(), rows=pl.len()).sort("x")
    if levels.height < 10 or pairs.height <= levels.height:
        return False
    means, ranks = levels["mean"].to_numpy(), pairs["y"].to_numpy()
    between = float(levels["rows"].to_numpy() @ (means - ranks.mean()) ** 2)
    within = ranks.var() * len(ranks) - between
    clearly_differ = between / (len(means) - 1) > 3 * within / (len(ranks) - len(means))  # F above 3: p < 0.002
    # Von Neumann's ratio is near 2 for values in no order, and near 0 for a trend or a smooth curve.
    return bool(clearly_differ and np.mean(np.diff(means) ** 2) > 1.2 * means.var())


def _words(name: str) -> list[str]:
    """`PatientID`, `patient_id` and `patientid` all give patient, id."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)
    words = re.findall(r"[^\W\d_]+|\d+|#", spaced.lower())
    if words and words[-1].endswith("id") and words[-1][:-2] in _INDIVIDUALS | _CLUSTERS | _FACTORS | {"row", "usubj"}:
        return [*words[:-1], words[-1][:-2], "id"]
    return words


def _names_identifier(words: list[str]) -> bool:
    return bool(words) and (words[-1] in _SURE_TAGS or words[0] == "id")


def _names_individuals(words: list[str]) -> bool:
    match words:
        case [thing] | ["id", thing]:
            return thing in _INDIVIDUALS
        case [*_, thing, tag]:
            return thing in _INDIVIDUALS and tag in _TAGS
    return False


def _spelling(column: pl.Series) -> pl.Series:
    return as_labels(column.drop_nulls().head(SAMPLE)).unique()


def _looks_like_identifier(column: pl.Series) -> bool:
    """Without saying so in its name: numbers under a heading such as `firm`, or text such as subj-17."""
    if type_of(column) == "text":
        return bool(_spelling(column).str.contains(_SPELLING).all())
    return column.name.strip().lower() in _CLUSTERS


def _whole_numbers(column: pl.Series) -> Floats | None:
    """The values that are present, if there are some and all are whole."""
    if not column.dtype.is_numeric():
        return None
    values = as_numbers(column)
    if (values[:SAMPLE] > np.floor(values[:SAMPLE])).any():  # most measurements stop here, however many
        return None
    values = values[np.isfinite(values)]
    return values if len(values) and (values == np.round(values)).all() else None
