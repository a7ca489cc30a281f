"""Recognise labels that are written in more than one way, and `NA` where it is a label."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterable

from .cells import MISSING

_SHORT_ANSWERS = ({"y", "n"}, {"t", "f"}, {"m", "f"})
_SHORT_FOR = {"y": "yes", "n": "no"}
_SHORT_WORDS = {"no", "ok", "ja", "si", "sí", "up", "on"}
_REGIONS = {"EMEA", "APAC", "APJ", "LATAM", "ANZ", "MEA", "MENA"}


def _plain(label: str) -> str:
    text = unicodedata.normalize("NFKC", label).translate(str.maketrans("’–", "'-"))
    return " ".join(text.split()).removesuffix(".")


def essence(label: str) -> str:
    """Return what is left of a label without its case, its spacing and a closing full stop."""
    return _plain(label).casefold()


def by_essence(labels: Iterable[str]) -> dict[str, list[str]]:
    """Return the spellings of each label, in the order given."""
    essences = {label: essence(label) for label in labels}
    if {"yes", "no"} & set(essences.values()) and set(essences.values()) <= {"y", "yes", "n", "no"}:
        essences = {label: _SHORT_FOR.get(plain, plain) for label, plain in essences.items()}
    spellings = defaultdict(list)
    for label, plain in essences.items():
        spellings[plain].append(label)
    return dict(spellings)


def _is_one_word(forms: list[str]) -> bool:
    """Return whether these spellings are one word.

    Case means nothing in a word. In a genotype, a unit or a key, such as Aa, mS or x7Kq, it can.
    """
    plain = set(map(_plain, forms))
    if len(plain) == 1:
        return True
    word = essence(forms[0])
    is_word = word in _SHORT_WORDS or bool(re.search(r"[^\W\d_]{3}", word))
    # Within a word, people use capitals for all letters, for none or for the first.
    parts = (part for form in plain for part in re.findall(r"[^\W_]+", form))
    return is_word and all(part in (part.lower(), part.upper(), part.capitalize()) for part in parts)


def differ_by_chance(spellings: dict[str, list[str]]) -> bool:
    """Return whether the spellings of each label surely mean the same, as yes and Yes do."""
    if set(spellings) in (*_SHORT_ANSWERS, set(_SHORT_FOR.values())):
        return True
    return all(map(_is_one_word, spellings.values()))


def respelled(labels: Iterable[str], known: Collection[str]) -> dict[str, str]:
    """Map each label that is just another spelling of a known one to that one."""
    others = [label for label in labels if label not in known]
    ours = by_essence(known)
    if len(ours) < len(known) or not differ_by_chance(by_essence([*known, *others])):
        return {}
    spellings = by_essence([*known, *others]).values()
    return {label: forms[0] for forms in spellings if forms[0] in known for label in forms[1:] if label in others}


def na_is_a_code(cells: Iterable[str]) -> bool:
    """Return whether `NA` is a label. Beside codes of countries or regions, NA is Namibia or North America."""
    others = [cell for cell in cells if cell not in MISSING]
    codes = {cell for cell in others if re.fullmatch("[A-Z]{2}", cell) or cell in _REGIONS}
    return bool(codes - {"NO", "OK", "UP", "ON"}) and len(codes) >= len(others) / 2
