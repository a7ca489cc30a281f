"""Decide where workspaces are kept, for how long, and in how much room."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import platformdirs

from ... import limits
from ...notices import InputError, counted, quoted

IN_MEMORY = f"Your work is kept only in the server's memory, until it has been idle for {limits.IDLE_HOURS} hours."


def _whole_number(variable: str, default: int | None) -> int | None:
    text = os.environ.get(variable, "").strip()
    if text and not text.isdecimal():
        raise InputError(f"{variable} must be a whole number of 0 or more, not {quoted(text)}.")
    return int(text) if text else default


@dataclass(frozen=True)
class Policy:
    """A policy is what whoever starts the server has decided about its visitors' work. None sets no limit."""

    folder: Path
    days: int | None = None  # after the last visit; 0 keeps nothing on disk
    megabytes: int | None = None  # for all workspaces together

    @classmethod
    def from_environment(cls, serves_others: bool) -> Self:
        """Read the FOLDWISE variables. Without them, only a server for others limits the time and the room."""
        home = os.environ.get("FOLDWISE_HOME") or platformdirs.user_data_dir("foldwise", appauthor=False)
        return cls(
            Path(home).expanduser().absolute() / "workspaces",
            days=_whole_number("FOLDWISE_KEEP_DAYS", limits.KEPT_DAYS if serves_others else None),
            megabytes=_whole_number("FOLDWISE_KEEP_MB", limits.KEPT_MB if serves_others else None),
        )

    @property
    def keeps(self) -> bool:
        """Say whether anything is written to disk."""
        return 0 not in (self.days, self.megabytes)

    def promise(self, is_at_this_computer: bool) -> str:
        """Tell a visitor in Markdown what becomes of their work. Only one who sits at the server learns its folder."""
        if not self.keeps:
            return IN_MEMORY
        where = f"on this computer, in {quoted(self.folder, 300)}" if is_at_this_computer else "on the server's disk"
        until = (
            "you press **Forget my work**"
            if self.days is None
            else f"{counted(self.days, 'day')} after your last visit"
        )
        return f"Your work is kept for this browser {where}, until {until}."
