"""Put bands of risk, such as low, medium and high, in their order."""

import re
from collections.abc import Sequence

from ..data.columns.words import words_in

# Each scale runs from the lowest risk to the highest. The words of one step are alternatives.
_SCALES = (
    "no,none minimal,negligible,very-low,lowest low mild,slight,borderline medium,med,mid,middle,moderate,"
    "intermediate,average elevated,increased high,severe very-high,highest extreme,critical",
    "green yellow amber,orange red",
    "very-unlikely unlikely possible likely,probable very-likely",
    "i ii iii iv v",
)
_FILLERS = {"risk", "band", "grade", "stage", "level", "class", "category"}
_NUMBER = r"\d*\.?\d+"


def _places_on(scale: str, labels: Sequence[str]) -> dict[str, float]:
    steps = {word: place for place, step in enumerate(scale.split()) for word in step.split(",")}
    plain = {label: "-".join(word for word in words_in(label) if word not in _FILLERS) for label in labels}
    return {label: steps[word] for label, word in plain.items() if word in steps}


def _places_by_number(labels: Sequence[str]) -> dict[str, float]:
    """Place labels that are ranges, such as `<5%`, `5-10%` and `>10%`."""
    places = {}
    for label in labels:
        if re.fullmatch(r"([\W\d]|to|under|below|over|above)*", label, re.I) and re.search(_NUMBER, label):
            ends = [float(number) for number in re.findall(_NUMBER, label)]
            is_below = re.match(r"[<≤]|under|below", label, re.I)
            places[label] = -1.0 if is_below else sum(ends) / len(ends)
    return places


def bands_in_order(labels: Sequence[str], declared: Sequence[str] = ()) -> tuple[str, ...]:
    """Order bands from the lowest risk to the highest, by their words or else as the file `declared`.

    The result is empty if nothing tells.
    """
    for places in (*(_places_on(scale, labels) for scale in _SCALES), _places_by_number(labels)):
        if len(set(places.values())) == len(labels) > 1:
            return tuple(sorted(labels, key=places.__getitem__))
    return tuple(declared) if set(labels) <= set(declared) else ()
