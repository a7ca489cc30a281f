"""List all that the player knows before it loads a scene: the lessons' questions, controls, quizzes and code."""

from typing import Any

from ..lessons.catalogue import LESSONS
from ..lessons.lesson import Control, Lesson, Scene
from ..lessons.tables import AMOUNTS_FOR_CLASSES, Data
from ..reporting.markup import as_html
from .views import guess_entry

Entry = dict[str, Any]


def _control(control: Control) -> Entry:
    return {
        "name": control.name,
        "label": control.label,
        "kind": control.kind,
        "options": list(control.options),
        "stored": control.stored,
        "default": control.default,
    }


def _table_note(scene: Scene, data: Data | None) -> str | None:
    if scene.table is None:
        return None
    if data is None:
        return as_html(scene.table().note)
    return as_html(data.note if scene.takes(data) else f"{AMOUNTS_FOR_CLASSES} Shown instead: {scene.table().note}")


def _scene(scene: Scene, data: Data | None) -> Entry:
    return {
        "label": scene.label,
        "question": as_html(scene.question),
        "controls": [_control(control) for control in scene.controls],
        "filedBy": [_control(control) for control in scene.filed_by],
        "guess": guess_entry(scene.guess),
        "isCalculator": scene.is_calculator,
        "table": _table_note(scene, data),
    }


def _lesson(lesson: Lesson, data: Data | None) -> Entry:
    quiz = [
        {
            "prompt": as_html(question.prompt),
            "options": [
                {"text": as_html(option), "why": as_html(why), "right": option == question.right}
                for option, why in question.options.items()
            ],
        }
        for question in lesson.quiz
    ]
    return {
        "slug": lesson.slug,
        "path": lesson.path,
        "title": lesson.title,
        "stops": lesson.stops,
        "scenes": [_scene(scene, data) for scene in lesson.scenes],
        "quiz": quiz,
        "code": lesson.code,
    }


def outline(data: Data | None = None) -> list[Entry]:
    """Return an entry for each lesson, in teaching order. `data` is the table that the site was exported with."""
    return [_lesson(lesson, data) for lesson in LESSONS.values()]
