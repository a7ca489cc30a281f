"""Serve the lessons' static site under /lessons/. It needs no Streamlit session, so a whole hall can open it."""

import asyncio
import hashlib
import re
from pathlib import PurePosixPath

import streamlit as st
from starlette.requests import Request
from starlette.responses import JSONResponse, PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send

from core.notices import InputError
from core.site.files import SCENE_FILES, Site, zipped

from .sharing import shared

ZIP = "foldwise-lessons.zip"
# `mimetypes` would ask Windows' registry, where .js is often plain text.
_TYPES = {".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".zip": "application/zip"}


class LessonSite:
    """This middleware serves the site. Each file is made when it is first asked for, once, and then kept."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app
        self._site = Site(served=True)
        self._names = {*self._site.names, ZIP}
        self._files: dict[str, asyncio.Task[tuple[bytes, str]]] = {}
        base = re.escape(f"/{st.get_option('server.baseUrlPath').strip('/')}".rstrip("/"))
        self._address = re.compile(rf"{base}/lessons(/.*)?")

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        """Answer a request for the site. Any other passes through."""
        ours = scope["type"] == "http" and scope["method"] in ("GET", "HEAD") and self._address.fullmatch(scope["path"])
        if not ours:
            await self._app(scope, receive, send)
            return
        response = await self._respond(Request(scope), ours[1])
        await response(scope, receive, send)

    async def _respond(self, request: Request, path: str | None) -> Response:
        if path is None:
            return RedirectResponse("lessons/")
        name = path.removeprefix("/") or "index.html"
        try:
            if name == "share":
                return JSONResponse(await asyncio.to_thread(shared, request), headers={"Cache-Control": "no-store"})
            if name not in self._names:
                return PlainTextResponse("There is no such lesson. The list of them is at /lessons/.", 404)
            content, tag = await self._file(name)
        except InputError as error:
            return PlainTextResponse(str(error), 422)
        # A browser asks each time whether its copy still holds, so an upgrade never mixes old files with new.
        headers = {"ETag": tag, "Cache-Control": "no-cache"}
        if request.headers.get("if-none-match") == tag:
            return Response(status_code=304, headers=headers)
        return Response(content, headers=headers, media_type=_TYPES.get(PurePosixPath(name).suffix))

    async def _file(self, name: str) -> tuple[bytes, str]:
        if name not in self._files:
            self._files[name] = asyncio.create_task(self._make(name))
        try:
            return await asyncio.shield(self._files[name])  # others wait for it too, even if this visitor leaves
        except Exception:
            self._files.pop(name, None)
            raise

    async def _make(self, name: str) -> tuple[bytes, str]:
        content = await (self._zip() if name == ZIP else asyncio.to_thread(self._site.file, name))
        return content, f'"{hashlib.sha256(content).hexdigest()[:20]}"'

    async def _zip(self) -> bytes:
        """Zip the site one scene at a time, so that the students' own requests and others' searches get their turns."""
        scenes = [(name, (await self._file(name))[0]) for name in SCENE_FILES]
        exported = Site()
        others = exported.files(name for name in exported.names if name not in SCENE_FILES)
        return await asyncio.to_thread(lambda: zipped([*others, *scenes]))
