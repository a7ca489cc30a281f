"""A doubt is something in a table that may flatter a score, and that only the table's owner can rule out."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import StrEnum

from ..notices import Notice, quoted

GROUP, COPIES, TIME, LEAK, FOLLOW_UP = CODES = ("possible-group", "duplicates", "possible-time", "leak", "follow-up")


class Verdict(StrEnum):
    """A verdict says what became of a doubt."""

    OPEN = "open"  # nothing has been measured yet
    ACCEPTED = "accepted"  # the user has ruled it out
    HARMLESS = "harmless"  # both ways gave the same answer, within their noise
    DECISIVE = "decisive"  # they differed, so the result is the cautious one
    SUPERSEDED = "superseded"  # another column has already been taken as the group, or as the time
    UNANSWERABLE = "unanswerable"  # the cautious way is impossible, so there is no number to report


@dataclass(frozen=True)
class Doubt:
    """A doubt holds what a check found, and what was done about it. Its texts are Markdown."""

    code: str
    columns: tuple[str, ...]
    finding: str  # a sentence on what the check saw
    question: str  # a yes rules the doubt out
    caution: str  # what the cautious run does, as in "keeping each patient's rows together"
    scope: str  # what the cautious score is about, as in "on new patients"
    by_prefix: bool = False  # the groups are the column's labels without their closing number
    verdict: Verdict = Verdict.OPEN
    obstacle: str = ""  # why an unanswerable doubt is so
    scores_if_accepted: dict[str, float] = field(default_factory=dict)  # of a decisive doubt, by metric

    @property
    def column(self) -> str | None:
        """Return the first column that the doubt is about. Copies are about whole rows, and have none."""
        return self.columns[0] if self.columns else None

    @property
    def is_quiet(self) -> bool:
        """Return whether no number hangs on its question, as far as is known."""
        return self.verdict in (Verdict.OPEN, Verdict.HARMLESS, Verdict.SUPERSEDED)

    @property
    def way_on(self) -> str:
        """Return the sentences that tell the user how to take the other answer."""
        return f"{self.question} If so, say yes on the Data page, or accept {quoted(self.code)}."

    @property
    def outcome(self) -> str:
        """Say what was found and done, in the past tense of a methods paragraph."""
        caution = self.caution[0].upper() + self.caution[1:]
        done = {
            Verdict.OPEN: f"Whether {self.caution} changes the score has not been measured; a new run measures it.",
            Verdict.ACCEPTED: f"{self.question} The answer given was yes, so nothing was changed.",
            Verdict.HARMLESS: f"{caution} made no clear difference, so nothing was changed.",
            Verdict.DECISIVE: f"{caution} changed the answer, so the score is the one {self.scope}.",
            Verdict.SUPERSEDED: "Another column has already taken this role.",
            Verdict.UNANSWERABLE: f"There is no score {self.scope}: {self.obstacle}.",
        }
        return f"{self.finding} {done[self.verdict]}"

    @property
    def notice(self) -> Notice:
        """Return the doubt as a notice, which is a quiet one unless the doubt leaves no number to report."""
        if self.verdict is Verdict.UNANSWERABLE:
            return Notice(self.code, f"{self.outcome} {self.way_on}", self.column, serious=True)
        return Notice(self.code, self.outcome, self.column)


def with_verdict(doubts: Sequence[Doubt], verdict: Verdict) -> list[Doubt]:
    """Return those of the doubts that ended in this way."""
    return [doubt for doubt in doubts if doubt.verdict is verdict]
