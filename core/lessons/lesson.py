"""Define the records that a lesson is made of."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import product
from pathlib import Path
from typing import Any, Literal
from urllib.parse import urlencode

from .picture import Panel
from .tables import Data

QUIZ = "Quiz"
CODE = "Code"


@dataclass(frozen=True, eq=False)
class Control:
    """A control lets the student steer a scene.

    `name` is the parameter both of the URL and of the compute function. A setting is the text shown, or a number.
    """

    name: str
    label: str
    kind: Literal["slider", "choice", "switch", "number"]
    options: Mapping[Any, Any]  # setting → the value computed with; for a number, its least and greatest
    default: Any
    examples: tuple[int, ...] = ()  # the settings of a number that are computed ahead

    @property
    def stored(self) -> list[Any]:
        """Return the settings of this control that the static site holds."""
        return list(self.examples or self.options)

    def accepts(self, setting: Any) -> bool:
        """Tell whether a visitor's browser may ask for this setting."""
        if self.kind == "number":
            return type(setting) is int and min(self.options) <= setting <= max(self.options)
        return isinstance(setting, str | bool) and setting in self.options

    def value(self, setting: Any) -> Any:
        """Return what the compute function is given for this setting."""
        return setting if self.kind == "number" else self.options[setting]


def slider(name: str, label: str, values: Iterable[float], default: float, format: str = "g") -> Control:
    """Make a slider. Its stops are the values as `format` writes them, which is also how a link spells them."""
    return Control(name, label, "slider", {f"{value:{format}}": value for value in values}, f"{default:{format}}")


def choice(name: str, label: str, options: Mapping[str, Any]) -> Control:
    """Make a control that picks one of a few buttons. The first is the default."""
    return Control(name, label, "choice", options, next(iter(options)))


def switch(name: str, label: str) -> Control:
    """Make a switch, which starts switched off."""
    return Control(name, label, "switch", options={False: False, True: True}, default=False)


def number(name: str, label: str, low: int, high: int, default: int, examples: Iterable[int] = ()) -> Control:
    """Make a field for typing a whole number from `low` to `high`."""
    return Control(name, label, "number", {low: low, high: high}, default, tuple(examples) or (default,))


SEED = number("seed", "Seed", low=0, high=9999, default=0, examples=range(3))


@dataclass(frozen=True)
class Guess:
    """A guess asks the student to predict before the answer is revealed. Each run decides which option is right."""

    prompt: str
    options: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Result:
    """A result is one run of a scene: its pictures, and the words and formulas that quote its numbers."""

    panels: Sequence[Panel]
    takeaway: str  # Markdown
    formula: Sequence[str]  # LaTeX, in parts that may wrap
    facts: dict[str, Any] = field(default_factory=dict)  # the numbers behind the takeaway
    answer: int | None = None  # which of the guess's options this run bore out
    guess: Guess | None = None  # in place of the scene's, where that does not suit the table


@dataclass(frozen=True, eq=False)
class Scene:
    """A scene is one question, answered by a computation that the student can steer."""

    label: str
    question: str
    compute: Callable[..., Result]
    controls: tuple[Control, ...]
    guess: Guess | None = None
    table: Callable[[], Data] | None = None  # the built-in one, where the user's own may take its place
    needs_classes: bool = False
    apart: tuple[str, ...] = ()  # controls whose settings are stored in separate files, where one would be large
    is_calculator: bool = False  # `compute` gives a blank, which the player fills in for any settings

    def takes(self, data: Data) -> bool:
        """Tell whether the scene can run on this table of the user's."""
        return self.table is not None and (bool(data.problem.classes) or not self.needs_classes)

    @property
    def filed_by(self) -> list[Control]:
        """Return the controls that decide which of the site's files holds a setting."""
        return [control for control in self.controls if control is SEED or control.name in self.apart]

    def stored_settings(self) -> Iterator[dict[str, Any]]:
        """Yield every combination of the controls' stored settings."""
        for settings in product(*(control.stored for control in self.controls)):
            yield {control.name: setting for control, setting in zip(self.controls, settings)}

    def run(self, settings: Mapping[str, Any] | None = None, data: Data | None = None) -> Result:
        """Compute the scene.

        Controls that `settings` leaves out take their defaults, and `data` replaces the built-in table.
        """
        settings = settings or {}
        values = {control.name: control.value(settings.get(control.name, control.default)) for control in self.controls}
        if self.table:
            return self.compute(data or self.table(), **values)
        return self.compute(**values)


@dataclass(frozen=True)
class Question:
    """A question belongs to a quiz. Unlike a `Guess`, it has one fixed answer."""

    prompt: str
    right: str
    options: dict[str, str]  # each with why it is right or wrong


def question(prompt: str, right: int, *options: tuple[str, str]) -> Question:
    """Make a quiz question.

    Each option is an answer with its explanation, and `right` is the position of the right one, counted from 0.
    """
    return Question(prompt, options[right][0], dict(options))


@dataclass(frozen=True, eq=False)
class Lesson:
    """A lesson is a page of the Lessons section: some scenes, a quiz, and then the same in scikit-learn."""

    slug: str
    title: str
    icon: str
    scenes: tuple[Scene, ...]
    quiz: tuple[Question, ...]

    @property
    def path(self) -> str:
        """Return the lesson's part of the URL."""
        return f"lesson-{self.slug}"

    @property
    def stops(self) -> list[str]:
        """Return the labels that Next and Previous step through. The quiz and the code come last."""
        return [*(scene.label for scene in self.scenes), QUIZ, CODE]

    @property
    def code(self) -> str:
        """Return a few lines of scikit-learn that do what the lesson showed."""
        return (Path(__file__).parent / "snippets" / f"{self.slug.replace('-', '_')}.py").read_text(encoding="utf-8")

    @property
    def controls(self) -> dict[str, Control]:
        """Return the controls of all the scenes, by name. Scenes that use one name share its setting."""
        return {control.name: control for scene in self.scenes for control in scene.controls}

    def scene(self, label: str) -> Scene:
        """Return the scene with this label. The quiz and the code are stops, but not scenes."""
        return self.scenes[self.stops.index(label)]

    def link(self, stop: str, settings: Mapping[str, Any] | None = None) -> str:
        """Return a link to a stop, relative to the app's root. Only the lesson's own controls can get into it."""
        changed = {
            name: str(setting).lower() if isinstance(setting, bool) else setting
            for name, setting in (settings or {}).items()
            if name in self.controls and setting != self.controls[name].default
        }
        return f"{self.path}?{urlencode({'scene': stop, **changed})}"


def percent(share: float, digits: int = 1) -> str:
    """Write a share as a percentage for LaTeX."""
    return rf"{share * 100:.{digits}f}\%"


def points(difference: float) -> str:
    """Write a difference between two shares, as in "3.2 points". One that rounds to nothing says so."""
    size = f"{difference * 100:z.1f}"
    return "under 0.1 points" if size == "0.0" else f"{size} points"
