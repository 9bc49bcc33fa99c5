"""What each column holds (numbers, dates or categories), and its cells as values."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from fnann.files.dates import UnclearDate, is_date, parse_dates
from fnann.files.numbers import BLANKS, NO_VALUE, decimal_mark, is_number, parse_number
from fnann.files.plain import plain_decimals
from fnann.files.spans import Cells
from fnann.files.tables import Table

BLOCK = 2**15  # cells converted at a time: few enough to stay in the processor's cache
_MEND = "Correct or empty the cell, or leave the column out with --drop."
_OR_CATEGORIES = "To take each spelling as a category, use --categories."
_FAILED_FORMULAS = ("#DIV/0!", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!")
_MEASURE = re.compile(r"[+-]?\d[\d.,]*\s?((?:[^\W\d]|[°/²³℃]){1,8})")  # 181 mm, 20°C


class Column(NamedTuple):
    kind: str  # "number", "date" or "category"
    values: np.ndarray  # float64: numbers, days since 1970 or indices of labels; NaN where empty
    labels: tuple[str, ...] = ()
    respelt: tuple[str, ...] = ()  # spellings that were taken for one of the labels
    order: str | None = None  # of dates in figures: "dmy" or "mdy"

    @property
    def first_filled(self) -> int:
        """The row of the first cell that is not empty."""
        return int(np.argmax(~np.isnan(self.values)))

    def label_counts(self) -> np.ndarray:
        """How many cells hold each of the labels."""
        return np.bincount(self.values[~np.isnan(self.values)].astype(int))

    def without(self, values: Sequence[float]) -> "Column":
        """The column with these values' cells empty."""
        return self._replace(values=np.where(np.isin(self.values, values), np.nan, self.values))


def read_column(
    table: Table, index: int, kind: str | None = None, exact: bool = False, order: str | None = None
) -> Column:
    """Read a column as `kind`, or as what most of it is.

    `exact` labels keep their case apart. `order` is for dates that could be read in two ways.
    """
    cells = table.cells.column(index)
    if kind in (None, "number") and (values := _plain_numbers(table, cells)) is not None:
        return Column("number", values)
    texts, codes = cells.distinct()
    counts = Counter(dict(zip(texts, np.bincount(codes).tolist(), strict=True)))
    if failed := next((text for text in _FAILED_FORMULAS if text in counts), None):
        raise table.fault(index, failed, f"is a formula that failed. {_MEND}")
    present = [text for text in counts if text.lower() not in NO_VALUE]
    kind = kind or _kind(present, counts)
    if kind == "measure":
        text = next(filter(_MEASURE.fullmatch, present))
        remedy = f"Move it to the header, or --drop the column. {_OR_CATEGORIES}"
        raise table.fault(index, text, f"has a unit. {remedy}")
    if kind == "category":
        return _categories(codes, counts, exact)
    if kind == "date":
        days, order = _dates(table, index, present, order)
        return Column(kind, _looked_up(codes, counts, days), order=order)
    return Column(kind, _looked_up(codes, counts, _numbers(table, index, present)))


def label_key(label: str, exact: bool = False) -> str:
    """What two spellings of one category share.

    >>> label_key("New  York.") == label_key("new york"), label_key("2.0") == label_key("2")
    (True, True)
    >>> label_key("3.10") == label_key("3.1")
    False
    """
    if exact:
        return unicodedata.normalize("NFC", label)
    if whole := re.fullmatch(r"([+-]?\d+)(\.0+|,00?)", label):
        return whole[1]
    words = unicodedata.normalize("NFKC", label).casefold().replace("\0", "").split()
    return " ".join(words).removesuffix(".")


def _looked_up(codes: np.ndarray, texts: Iterable[str], values: Mapping[str, float]) -> np.ndarray:
    return np.array([values.get(text, np.nan) for text in texts], float)[codes]


def _plain_numbers(table: Table, cells: Cells) -> np.ndarray | None:
    """The usual case, which is read many times faster than by `parse_number`."""
    doubtful = table.decimal_mark != "." and table.separator != ","  # a point may mark thousands
    if table.decimal_mark == "," and not doubtful:
        return None
    values = np.empty(len(cells))
    for start in range(0, len(cells), BLOCK):
        block, part = cells.take(np.s_[start : start + BLOCK]), values[start : start + BLOCK]
        part[:] = plain_decimals(block)
        others = np.flatnonzero(np.isnan(part))
        texts = block.take(others).texts()
        try:
            part[others] = [np.nan if text.lower() in NO_VALUE else float(text) for text in texts]
        except ValueError:
            return None
        # Python would take "inf" and "2020_01" for numbers.
        if np.isinf(part).any() or "_" in "".join(texts):
            return None
        if doubtful and "." in "".join(block.texts()):
            return None
    return values


def _kind(present: list[str], counts: Counter[str]) -> str:
    sample = present[:: max(1, len(present) // 500)]
    for kind, test in (("number", is_number), ("date", is_date)):
        passing = list(filter(test, sample))
        most_rows = 2 * sum(counts[text] for text in passing) >= sum(counts[t] for t in sample)
        most_spellings = 2 * len(passing) > len(sample) > 4
        if most_rows or most_spellings:
            return kind
    units = [match[1] for match in map(_MEASURE.fullmatch, sample) if match]
    is_measure = 2 * len(units) > len(sample) > 10 and len(set(units)) <= 3
    return "measure" if is_measure else "category"


def _numbers(table: Table, index: int, texts: list[str]) -> dict[str, float]:
    mark = decimal_mark(texts) or table.decimal_mark
    known = {}
    for text in texts:
        value = parse_number(text, mark or ".")
        if value is None:
            odd = "has another decimal mark than" if is_number(text) else "is not a number, unlike"
            raise table.fault(
                index, text, f"{odd} the rest of the column. {_MEND} {_OR_CATEGORIES}"
            )
        doubtful = mark is None and ("," in text or table.separator == ";")
        if doubtful and parse_number(text, ",") not in (value, None):
            raise table.fault(
                index,
                text,
                f"could be {value:g} or {parse_number(text, ','):g}. Save the file without "
                "thousands separators, or with a fourth decimal, or as xlsx.",
            )
        known[text] = value
    return known


def _dates(
    table: Table, index: int, texts: list[str], order: str | None
) -> tuple[dict[str, float], str | None]:
    for text in texts:
        if not is_date(text):
            raise table.fault(
                index, text, f"is not a date, unlike the rest. {_MEND} {_OR_CATEGORIES}"
            )
    try:
        return parse_dates(texts, order)
    except UnclearDate as error:
        text, problem = error.args
        raise table.fault(index, text, f"{problem}. Write dates like 2024-01-31.") from None


def _categories(codes: np.ndarray, counts: Counter[str], exact: bool) -> Column:
    """Each label is its category's commonest spelling."""
    keys = {text: label_key(text, exact) for text, _ in counts.most_common()}
    keys = {text: key for text, key in keys.items() if label_key(text) not in BLANKS}
    labels: dict[str, str] = {}
    for text, key in keys.items():
        labels.setdefault(key, text)
    position = {key: index for index, key in enumerate(sorted(labels))}
    indices = {text: position[key] for text, key in keys.items()}
    return Column(
        "category",
        _looked_up(codes, counts, indices),
        tuple(unicodedata.normalize("NFC", labels[key]) for key in position),
        tuple(text for text, key in keys.items() if text != labels[key]),
    )
