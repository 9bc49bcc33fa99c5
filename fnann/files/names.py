"""What a column's name says of whether it measures things or only labels them."""

import re

from fnann.files.headers import name_key

_SUBJECTS = (
    "patient|subject|subj|participant|volunteer|respondent|speaker|donor|person|individual|student"
    "|pupil|animal|mouse|rat"
)
_PARTIES = "customer|client|user|member|employee|household|shop|store"
_THINGS = (
    "account|family|order|invoice|ticket|sample|case|record|serial|line|item|product|device|machine"
    "|trial|run|batch|session|entry|observation|transaction|reference|ref|phone"
)
_NUMBER = "id|no|nr|num|number|index|code|name"
_LABEL = rf"({_SUBJECTS}|{_PARTIES}|{_THINGS})({_NUMBER})?"


def says_id(name: str) -> bool:
    """As `id` and `storeID` do."""
    return bool(re.search(r"(?i:(^|[\W_])(id|uuid|[psu]id))$|[a-z](Id|ID)$", name))


def says_number(name: str) -> bool:
    """As `Row`, `Invoice no.` and `Heat index` do."""
    return bool(re.search(r"(?i)((^|[\W_])(no|nr|number|index|row)|rowid|#|^unnamed: 0)\.?$", name))


def says_only_number(name: str) -> bool:
    """As `Row` and `Invoice no.` do, but not `Heat index`."""
    plain = re.fullmatch(rf"{_LABEL}|(row)?({_NUMBER})?|unnamed0|#", name_key(name))
    return says_number(name) and bool(plain)


def is_counted_quantity(name: str) -> bool:
    """A measurement that may well run 1, 2, 3... down a table."""
    return bool(re.fullmatch(r"(atomic|proton|carbon|mass|quantum)(no|number)", name_key(name)))


def is_label(name: str, numbered: bool) -> bool:
    """As `customer` and `batch_id` are. Unless its cells are `numbered`, a `product` is a kind."""
    key = name_key(name)
    is_a_kind = not numbered and re.fullmatch(rf"subject|{_THINGS}", key)
    return says_id(name) or bool(re.fullmatch(rf"{_LABEL}|name", key) and not is_a_kind)


def is_subject(name: str) -> bool:
    """Whether a label is one of people or animals, as `Patient No.` is."""
    return bool(re.fullmatch(rf"({_SUBJECTS})({_NUMBER})?", name_key(name)))
