"""A spec says what the user wants to learn from a table."""

from dataclasses import dataclass, field

from .. import limits
from ..notices import InputError, look_up
from .doubt import CODES

CLASSIFICATION, REGRESSION = TASKS = ("classification", "regression")
IMPUTERS = {"median": "Median", "mean": "Mean", "most_frequent": "Most frequent"}
SCALERS = {"standard": "Standardise", "minmax": "Range 0 to 1", "none": "None"}
ENCODERS = {
    "auto": "One-hot, or target if many",
    "onehot": "One-hot, rare ones pooled",
    "onehot-all": "One-hot, no labels pooled",
    "ordinal": "Ordinal",
}
MOST_LEVELS = 30  # one-hot columns for one feature; past this, `auto` encodes by the target and `onehot` pools


@dataclass(frozen=True)
class Spec:
    """A spec gives the columns their roles, and chooses the preprocessing. None leaves a choice to Foldwise."""

    target: str
    task: str | None = None
    positive: str | None = None
    features: tuple[str, ...] | None = None
    group: str | None = None
    group_by_prefix: bool = False  # the group is the label without its closing _n
    time: str | None = None
    keep_copies_together: bool = False
    impute: str = "median"
    scale: str = "standard"
    encode: str = "auto"
    # The codes of the doubts that the user has ruled out. Saved fingerprints hold a repr without it.
    accept: tuple[str, ...] = field(default=(), repr=False)
    weight: str | None = field(default=None, repr=False)  # the column that says how much each row counts
    gap: int = field(default=0, repr=False)  # the moments left out between the training rows and the later test rows

    @property
    def role_columns(self) -> tuple[str | None, ...]:
        """Return the columns that have another role than that of a feature."""
        return self.target, self.group, self.time, self.weight

    def __post_init__(self) -> None:
        """Refuse an unknown choice, and a target that has another role too."""
        if self.task is not None:
            look_up(dict.fromkeys(TASKS), self.task, "task")
        look_up(IMPUTERS, self.impute, "imputation")
        look_up(SCALERS, self.scale, "scaling")
        look_up(ENCODERS, self.encode, "encoding")
        limits.require_whole(self.gap, "The gap, which counts distinct times,", 0, limits.ROWS)
        for code in self.accept:
            look_up(dict.fromkeys(CODES), code, "doubt")
        if self.target in (self.group, self.time):
            raise InputError("The target cannot also be the group or time column. Choose another column for it.")
        if self.target == self.weight:
            raise InputError("The target cannot also be the weight column. Choose another column for it.")
