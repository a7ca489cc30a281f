"""The records that a lesson is made of."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal
from urllib.parse import urlencode

from .picture import Panel
from .tables import Data

QUIZ = "Quiz"


@dataclass(frozen=True, eq=False)
class Control:
    """`name` is both the URL's parameter and the compute function's. A setting is the text shown, or a number."""

    name: str
    label: str
    kind: Literal["slider", "choice", "switch", "number"]
    options: Mapping[Any, Any]  # setting → the value computed with; for a number, its least and greatest
    default: Any

    def value(self, setting: Any) -> Any:
        return setting if self.kind == "number" else self.options[setting]


def slider(name: str, label: str, values: Iterable[float], default: float, format: str = "g") -> Control:
    return Control(name, label, "slider", {f"{value:{format}}": value for value in values}, f"{default:{format}}")


def choice(name: str, label: str, options: Mapping[str, Any]) -> Control:
    return Control(name, label, "choice", options, next(iter(options)))


def switch(name: str, label: str) -> Control:
    return Control(name, label, "switch", {False: False, True: True}, False)


def number(name: str, label: str, low: int, high: int, default: int) -> Control:
    return Control(name, label, "number", {low: low, high: high}, default)


SEED = number("seed", "Seed", 0, 9999, 0)


@dataclass(frozen=True, eq=False)
class Result:
    panels: Sequence[Panel]
    takeaway: str  # Markdown
    formula: Sequence[str]  # LaTeX, in parts that may wrap
    facts: dict[str, Any] = field(default_factory=dict)  # the numbers behind the takeaway
    answer: int | None = None  # which of the guess's options this run bore out


@dataclass(frozen=True)
class Guess:
    prompt: str
    options: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Scene:
    label: str
    question: str
    compute: Callable[..., Result]
    controls: tuple[Control, ...]
    guess: Guess | None = None
    table: Callable[[], Data] | None = None  # the built-in one, where the user's own may take its place
    needs_classes: bool = False

    def run(self, settings: Mapping[str, Any] | None = None, data: Data | None = None) -> Result:
        values = {c.name: c.value((settings or {}).get(c.name, c.default)) for c in self.controls}
        return self.compute(data or self.table(), **values) if self.table else self.compute(**values)


@dataclass(frozen=True)
class Question:
    prompt: str
    right: str
    options: dict[str, str]  # each with why it is right or wrong


def question(prompt: str, right: int, *options: tuple[str, str]) -> Question:
    return Question(prompt, options[right][0], dict(options))


@dataclass(frozen=True, eq=False)
class Lesson:
    slug: str
    title: str
    icon: str
    scenes: tuple[Scene, ...]
    quiz: tuple[Question, ...]

    @property
    def path(self) -> str:
        return f"lesson-{self.slug}"

    @property
    def stops(self) -> list[str]:
        return [*(scene.label for scene in self.scenes), QUIZ]

    @property
    def controls(self) -> dict[str, Control]:
        return {control.name: control for scene in self.scenes for control in scene.controls}

    def scene(self, label: str) -> Scene:
        return self.scenes[self.stops.index(label)]

    def link(self, stop: str, settings: Mapping[str, Any] | None = None) -> str:
        """Relative to the app's root. Only the lesson's own controls can get into it."""
        changed = {
            name: str(setting).lower() if isinstance(setting, bool) else setting
            for name, setting in (settings or {}).items()
            if name in self.controls and setting != self.controls[name].default
        }
        return f"{self.path}?{urlencode({'scene': stop, **changed})}"


def percent(share: float, digits: int = 1) -> str:
    """For LaTeX."""
    return rf"{share * 100:.{digits}f}\%"


def points(difference: float) -> str:
    return f"{difference * 100:z.1f} points"
