"""Make the site's files. The same bytes go into a folder, into a zip, and out of the dashboard's server."""

import base64
import gzip
import io
import json
import zipfile
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from jinja2 import Environment, FileSystemLoader
from plotly.offline import get_plotlyjs

from ..data.dataset import Source
from ..data.problem import Problem
from ..inference.intervals import LEVELS, z_value
from ..lessons.catalogue import LESSONS
from ..lessons.lesson import Scene
from ..lessons.tables import own_table
from ..notices import InputError
from ..running.runner import Failed, Runner, Task
from .outline import outline
from .views import view_of

_PLAYER = Path(__file__).with_name("player")
# Browsers refuse modules to a page that was opened from disk, so the parts are joined into one plain script.
_PARTS = (
    "elements",
    "intervals",
    "calculator",
    "loading",
    "place",
    "controls",
    "charts",
    "scene",
    "closing",
    "share",
    "player",
)
_TEMPLATES = Environment(loader=FileSystemLoader(_PLAYER), autoescape=True)
_SCENE_SECONDS = 0.5


class _Stored(NamedTuple):
    scene: Scene
    settings: list[dict[str, Any]]


def _scene_files() -> dict[str, _Stored]:
    """Return each scene file's scene and settings, by the file's name, which loading.js spells in the same way.

    A name holds the lesson, the scene's position, and the position of each setting that it is filed by.
    """
    files: dict[str, _Stored] = {}
    for slug, lesson in LESSONS.items():
        for position, scene in enumerate(lesson.scenes):
            for settings in scene.stored_settings():
                places = [control.stored.index(settings[control.name]) for control in scene.filed_by]
                name = "-".join(map(str, [slug, position, *places]))
                files.setdefault(f"scenes/{name}.js", _Stored(scene, [])).settings.append(settings)
    return files


SCENE_FILES = _scene_files()


def _packed(content: str) -> bytes:
    """Compress a large file for the player to unpack, since not every host compresses what it sends."""
    return gzip.compress(content.encode(), mtime=0)


def _scene_file(problem: Problem | None, name: str) -> bytes:
    """Compute one scene file. It is a script, since a page on disk may load scripts but may fetch no JSON."""
    scene, stored = SCENE_FILES[name]
    data = own_table(problem) if problem and scene.table else None
    run = partial(scene.run, data=data if data and scene.takes(data) else None)
    views = [view_of(run, settings) for settings in stored]
    packed = _packed(json.dumps(views, separators=(",", ":"), allow_nan=False))
    return f'document.currentScript.packed = "{base64.b64encode(packed).decode()}"\n'.encode()


def _text(name: str) -> str:
    return (_PLAYER / name).read_text(encoding="utf-8")


class Site:
    """A site makes the lessons' files on demand.

    `problem`, which was read from `source`, takes the place of the built-in tables. If the site is `served`, a
    dashboard answers the player's Share.
    """

    def __init__(self, problem: Problem | None = None, source: Source | None = None, served: bool = False) -> None:
        self._problem = problem
        self._data = own_table(problem, source) if problem else None
        self._served = served
        pages = {f"{lesson.path}.html": partial(self._page, "lesson", lesson=lesson) for lesson in LESSONS.values()}
        self._makers: dict[str, Callable[[], bytes]] = {
            "index.html": partial(self._page, "index", lessons=LESSONS.values()),
            **pages,
            "player.js": self._script,
            "player.css": lambda: _text("player.css").encode(),
            "plotly.js": lambda: get_plotlyjs().encode(),
            "plotly.packed": lambda: _packed(get_plotlyjs()),
        }

    @property
    def names(self) -> list[str]:
        """Return the names of all the site's files."""
        return [*self._makers, *SCENE_FILES]

    def _page(self, template: str, **values: object) -> bytes:
        return _TEMPLATES.get_template(f"{template}.html.jinja").render(values).encode()

    def _script(self) -> bytes:
        levels = {f"{level:.0%}": {"level": level, "z": z_value(level)} for level in LEVELS}
        values = {"LESSONS": outline(self._data), "LEVELS": levels, "SERVED": self._served}
        constants = "".join(f"const {name} = {json.dumps(value)}\n" for name, value in values.items())
        parts = "\n".join(_text(f"{part}.js") for part in _PARTS)
        return f'"use strict"\n{{\n{constants}\n{parts}}}\n'.encode()

    def file(self, name: str) -> bytes:
        """Return the content of the file with one of the site's `names`."""
        return dict(self.files([name]))[name]

    def files(self, names: Iterable[str]) -> Iterator[tuple[str, bytes]]:
        """Yield each name with its file's content, as soon as that is ready. The workers compute the scenes."""
        scenes = []
        for name in names:
            if name in SCENE_FILES:
                scenes.append(name)
            else:
                yield name, self._makers[name]()
        tasks = [Task(_scene_file, (name,), 1, _SCENE_SECONDS) for name in scenes]
        for position, content in Runner().map(self._problem, tasks):
            if isinstance(content, Failed):
                raise InputError(content.reason)
            yield scenes[position], content


def zipped(files: Iterable[tuple[str, bytes]]) -> bytes:
    """Return the files as a zip that unpacks into one folder."""
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as writer:
        for name, content in files:
            writer.writestr(f"foldwise-lessons/{name}", content)
    return archive.getvalue()
