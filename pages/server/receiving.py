"""Take uploads off the wire. Streamlit gets only a ticket in each file's place, which the page then redeems.

Streamlit would take any number of files at once, pass large ones through the disk, and keep its copy of each until the
tab closes, all outside the limit on memory.
"""

import asyncio
import io
import secrets
from collections.abc import AsyncIterator, Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial

from python_multipart.exceptions import FormParserError
from python_multipart.multipart import MultipartParser, parse_options_header
from starlette.datastructures import MutableHeaders
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from core import limits
from core.notices import InputError

from .admission import Admission
from .cookie import Cookie

WORKSPACE_FILE_BYTES = 3072 * limits.MB  # the largest file that any uploader takes
STALL_SECONDS = 60.0
UNCLAIMED_SECONDS = 120.0
TICKET_START = "foldwise-upload-"

_FRAMING_BYTES = 64 * 1024  # a request holds the file's name and two boundaries beside the file
_START_BYTES = 4  # enough to tell a packed file


@dataclass(eq=False)
class Upload:
    """An upload holds a received file, or the reason why it was not taken."""

    release: Callable[[], None]  # gives back the memory that was set aside for reading it
    name: str = ""
    data: bytes = field(default=b"", repr=False)
    refusal: str = ""


_waiting: dict[str, Upload] = {}


def redeem(ticket: str) -> Upload | None:
    """Return the upload behind a ticket. It is handed out once, and the taker must release it."""
    return _waiting.pop(ticket, None)


class Uploads:
    """This middleware receives the files of `st.file_uploader`."""

    def __init__(self, app: ASGIApp, admission: Admission) -> None:
        self._app = app
        self._admission = admission

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        """Take in an upload's file once Streamlit has accepted its ticket. Any other request passes through."""
        if not _is_upload(scope):
            await self._app(scope, receive, send)
            return
        ticket = TICKET_START + secrets.token_hex(32)
        # The ticket goes first, so that no memory is spent on a request that Streamlit turns down.
        answer = await self._upload_ticket(scope, ticket)
        if answer[0]["status"] < 300:
            try:
                await self._take(Request(scope, receive), ticket)
            except (ClientDisconnect, TimeoutError, FormParserError):
                await Response("The upload broke off.", 400, {"Connection": "close"})(scope, receive, send)
                return
        for message in answer:
            await send(message)

    async def _upload_ticket(self, scope: Scope, ticket: str) -> list[Message]:
        """Repeat the request with the ticket as its file, and return Streamlit's answer."""
        body = f'--x\r\nContent-Disposition: form-data; name="file"; filename="ticket"\r\n\r\n{ticket}\r\n--x--\r\n'
        headers = MutableHeaders(raw=list(scope["headers"]))
        headers["content-type"] = "multipart/form-data; boundary=x"
        headers["content-length"] = str(len(body))
        answer: list[Message] = []

        async def receive() -> Message:
            return {"type": "http.request", "body": body.encode()}

        async def send(message: Message) -> None:
            answer.append(message)

        await self._app({**scope, "headers": headers.raw}, receive, send)
        return answer

    async def _take(self, request: Request, ticket: str) -> None:
        upload = Upload(partial(self._admission.release, ticket))
        chunks = request.stream()
        try:
            upload.name, upload.data = await self._read(request, chunks, ticket)
        except InputError as error:
            upload.release()
            upload.refusal = str(error)
            # A browser listens for the answer only once it has sent everything.
            while await _next(chunks):
                pass
        except BaseException:
            upload.release()
            raise
        _waiting[ticket] = upload
        asyncio.get_running_loop().call_later(UNCLAIMED_SECONDS, _discard, ticket)

    async def _read(self, request: Request, chunks: AsyncIterator[bytes], ticket: str) -> tuple[str, bytes]:
        # Browsers state the size, but a proxy may drop it.
        size = int(request.headers.get("content-length", limits.FILE_BYTES + _FRAMING_BYTES))
        _require_size(size, max(WORKSPACE_FILE_BYTES, limits.FILE_BYTES))
        cookie = Cookie.among(request.cookies)
        form = _Form(request.headers["content-type"])
        received = 0
        admitted = False
        while chunk := await _next(chunks):
            received += len(chunk)
            _require_size(received, size - _FRAMING_BYTES)
            form.feed(chunk)
            if not admitted and form.content.tell() >= _START_BYTES:
                await self._admission.reserve(ticket, cookie.key if cookie else "", size, form.start())
                admitted = True
        return form.file_name(), form.content.getvalue()


class _Form:
    """This collects the one file of a multipart form in memory, with no second copy."""

    def __init__(self, content_type: str) -> None:
        self.content = io.BytesIO()
        self._headers = [b""]
        boundary = parse_options_header(content_type)[1].get(b"boundary", b"")
        self._parser = MultipartParser(
            boundary,
            {
                "on_header_value": self._add_to_header,
                "on_header_end": lambda: self._headers.append(b""),
                "on_part_data": self._add_to_content,
            },
        )

    def feed(self, chunk: bytes) -> None:
        self._parser.write(chunk)

    def start(self) -> bytes:
        return self.content.getvalue()[:_START_BYTES]

    def file_name(self) -> str:
        for header in self._headers:
            if name := parse_options_header(header)[1].get(b"filename"):
                return name.decode(errors="replace")
        return "data"

    def _add_to_header(self, data: bytes, start: int, end: int) -> None:
        self._headers[-1] += data[start:end]

    def _add_to_content(self, data: bytes, start: int, end: int) -> None:
        self.content.write(data[start:end])


def _is_upload(scope: Scope) -> bool:
    if scope["type"] != "http" or scope["method"] != "PUT":
        return False
    return Request(scope).headers.get("content-type", "").startswith("multipart/form-data")


def _require_size(request_bytes: int, most: int) -> None:
    if request_bytes > most + _FRAMING_BYTES:
        raise InputError(f"The file is larger than the limit of {most // limits.MB:,} MB. Use a smaller one.")


async def _next(chunks: AsyncIterator[bytes]) -> bytes:
    """Return the next chunk, which is empty at the end.

    A sender that stalls must not keep memory set aside for ever.
    """
    with suppress(StopAsyncIteration):
        return await asyncio.wait_for(anext(chunks), STALL_SECONDS)
    return b""


def _discard(ticket: str) -> None:
    """Release an upload whose tab was closed before the page could take the file."""
    if upload := redeem(ticket):
        upload.release()
