"""Answer a player that asks the dashboard for a view that is not stored: another seed, or the user's own table."""

from collections.abc import Callable
from functools import lru_cache, partial
from typing import Any

from ..lessons.lesson import Lesson, Result, Scene
from ..lessons.serving import scene_result
from ..lessons.tables import AMOUNTS_FOR_CLASSES, Data
from ..notices import InputError
from ..reporting.markup import as_html
from .views import View, view_of

_NO_SUCH_SCENE = "This lesson has no such scene or setting. Reload the page."


@lru_cache(512)
def _shared_result(slug: str, label: str, settings: tuple[tuple[str, Any], ...]) -> Result:
    return scene_result(slug, label, dict(settings))


def _built_in(lesson: Lesson, scene: Scene, settings: dict[str, Any]) -> View:
    return view_of(lambda chosen: _shared_result(lesson.slug, scene.label, tuple(chosen.items())), settings)


def _asked(lesson: Lesson, request: Any) -> tuple[Scene, dict[str, Any]]:
    """Return the scene and settings that a request asks for, or refuse it: a browser may send anything."""
    if isinstance(request, dict) and isinstance(given := request.get("settings"), dict):
        for scene in lesson.scenes:
            settings = {control.name: given.get(control.name) for control in scene.controls}
            is_valid = all(control.accepts(settings[control.name]) for control in scene.controls)
            if scene.label == request.get("scene") and is_valid:
                return scene, settings
    raise InputError(_NO_SUCH_SCENE)


def answer(lesson: Lesson, request: Any, own_table: Callable[[], Data]) -> View:
    """Compute the view for a request, which holds a scene's label, its settings, and whether to use the `own` table."""
    try:
        scene, settings = _asked(lesson, request)
    except InputError as error:
        return {"refusal": as_html(str(error))}
    if not (request.get("own") and scene.table):
        return _built_in(lesson, scene, settings)
    try:
        data = own_table()
        if not scene.takes(data):
            raise InputError(AMOUNTS_FOR_CLASSES)
    except InputError as error:
        return _built_in(lesson, scene, settings) | {"notice": as_html(f"**The built-in table is shown.** {error}")}
    return view_of(partial(scene.run, data=data), settings) | {"table": as_html(data.note)}
