"""A browser tab without the browser: its own cookies, and Streamlit's protobuf messages over a WebSocket.

Streamlit does not document these messages, but a hundred real browsers would not fit beside the server that they
measure. This file is the only one that knows them.
"""

import re
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from typing import Any, Self
from urllib.parse import parse_qsl, urlencode
from xml.etree.ElementTree import fromstring

import requests
from streamlit.proto.Alert_pb2 import Alert
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from streamlit.proto.WidgetStates_pb2 import WidgetState
from websockets.sync.client import connect

from pages.server.downloads import PARAMETER

from .server import PATIENCE_SECONDS, Server

VALUE_FIELDS = {
    "button": "trigger_value",
    "checkbox": "bool_value",
    "expandable": "bool_value",
    "number_input": "double_value",
    "selectbox": "string_value",
    "text_input": "string_value",
    "button_group": "string_array_value",
    "multiselect": "string_array_value",
    "slider": "string_array_value",  # a select_slider
    "file_uploader": "file_uploader_state_value",
}


class _Form:
    """The body of an upload. It has a length, so that the request states its size as a browser's does."""

    content_type = "multipart/form-data; boundary=a1b2c3d4e5f6"

    def __init__(self, name: str, data: bytes, midway: Callable[[], object]) -> None:
        self._head = f'--a1b2c3d4e5f6\r\nContent-Disposition: form-data; name="f"; filename="{name}"\r\n\r\n'.encode()
        self._tail = b"\r\n--a1b2c3d4e5f6--\r\n"
        self._data = data
        self._midway = midway

    def __len__(self) -> int:
        return len(self._head) + len(self._data) + len(self._tail)

    def __iter__(self) -> Iterator[bytes]:
        yield self._head
        yield self._data
        self._midway()
        yield self._tail


class Visitor:
    """One browser with one tab open. It keeps the page's elements as the server last sent them."""

    def __init__(self, server: Server, record: bool = False) -> None:
        self.host, self.record = f"127.0.0.1:{server.port}", record
        self.received = bytearray()  # every message and download, if recorded
        self.errors: list[str] = []  # all that were ever on screen
        self.http = requests.Session()
        self.http.trust_env = False  # no proxy
        self._tab = ExitStack()
        self._screen: dict[tuple[int, ...], tuple[str, Any]] = {}
        self._timers: dict[str, float] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close_tab()
        self.http.close()

    def close_tab(self) -> None:
        """Close the WebSocket and keep the cookies."""
        self._tab.close()

    def open(self, link: str = "") -> None:
        """In a new tab of the same browser."""
        self.close_tab()
        for path in (link, "_stcore/health"):
            self._get(f"/{path}")
        cookies = "; ".join(f"{name}={value}" for name, value in self.http.cookies.items())
        self._socket = self._tab.enter_context(
            connect(
                f"ws://{self.host}/_stcore/stream",
                additional_headers={"Cookie": cookies},
                proxy=None,
                open_timeout=PATIENCE_SECONDS,
                ping_interval=None,
                max_size=None,
                max_queue=None,
            )
        )
        self.go(link)

    def go(self, link: str) -> None:
        """Move to another page in the same tab."""
        self._page, _, query = link.partition("?")
        self._query, self._page_hash = dict(parse_qsl(query)), ""
        self.rerun()

    def all(self, kind: str) -> list[Any]:
        """The elements of one kind, from the top of the page."""
        return [element for _, (its_kind, element) in sorted(self._screen.items()) if its_kind == kind]

    @property
    def text(self) -> str:
        """What the page says."""
        bodies = [element.body for kind in ("heading", "markdown", "alert") for element in self.all(kind)]
        return "\n".join(bodies + [bar.text for bar in self.all("progress")])

    @property
    def busy(self) -> bool:
        """Whether a job's progress is showing."""
        return bool(self.all("progress"))

    @property
    def fits_done(self) -> int:
        """The count in the progress bar."""
        found = re.search(r"([\d,]+) of [\d,]+ fits", self.text)
        return int(found[1].replace(",", "")) if found else 0

    def tables(self) -> list[list[list[str]]]:
        """The cells of each small table."""
        tables = [fromstring(html.body) for html in self.all("html") if "<table" in html.body]
        return [[[cell.text or "" for cell in row] for row in table.iterfind(".//tbody/tr")] for table in tables]

    def _find(self, label: str) -> tuple[str, Any]:
        for kind, widget in self._screen.values():
            if kind in VALUE_FIELDS and widget.id and widget.label.startswith(label):
                return kind, widget
        raise LookupError(f"No control {label!r} on the page {self._page!r}, which says:\n{self.text}")

    def set(self, label: str, value: Any = True) -> None:
        """Move the control whose label starts so, or press that button."""
        kind, widget = self._find(label)
        if name := getattr(widget, "query_param_key", ""):
            self._query[name] = str(value).lower() if isinstance(value, bool) else str(value)
        if VALUE_FIELDS[kind] == "string_array_value":
            value = {"data": value if isinstance(value, list) else [value]}
        self.rerun(WidgetState(id=widget.id, **{VALUE_FIELDS[kind]: value}))

    def upload(
        self, name: str, data: bytes, midway: Callable[[], object] = lambda: None, label: str = "Upload a table"
    ) -> None:
        """Choose a file. `midway` is called when all of the request but its end has been sent."""
        self._send(file_urls_request={"request_id": name, "file_names": [name], "session_id": self._session})
        (urls,) = self._until("file_urls_response").file_urls_response.file_urls
        form = _Form(name, data, midway)
        headers = {"Content-Type": form.content_type, "X-Xsrftoken": str(self.http.cookies["_streamlit_xsrf"])}
        url = f"http://{self.host}{urls.upload_url}"
        self.http.put(url, form, headers=headers, timeout=2 * PATIENCE_SECONDS).raise_for_status()
        info = {"name": name, "size": len(data), "file_id": urls.file_id, "file_urls": urls}
        self.set(label, {"uploaded_file_info": [info]})

    def download_links(self) -> list[str]:
        """The path behind each download button on the page."""
        return [f"/{self._page}{button.url}" for button in self.all("link_button") if PARAMETER in button.url]

    def downloads(self) -> dict[str, bytes]:
        """Press every download button on the page. Each file, by its URL."""
        return {link: self._get(link) for link in self.download_links()}

    def watch(self, until: Callable[[], object], seconds: float = PATIENCE_SECONDS) -> None:
        """Refresh what the page asks to have refreshed, at its pace."""
        deadline, last = time.monotonic() + seconds, time.monotonic()
        while not until():
            if not self._timers or time.monotonic() > deadline:
                raise TimeoutError(f"Waited in vain on a page that says:\n{self.text}")
            fragment, interval = next(iter(self._timers.items()))
            time.sleep(max(last + interval - time.monotonic(), 0))
            last = time.monotonic()
            self.rerun(fragment=fragment)

    def rerun(self, *changed: WidgetState, fragment: str = "") -> None:
        """Returns once the page is complete."""
        self._send(
            rerun_script={
                "page_name": self._page,
                "page_script_hash": self._page_hash,
                "query_string": urlencode(self._query),
                "widget_states": {"widgets": changed},
                "fragment_id": fragment,
                "is_auto_rerun": bool(fragment),
            }
        )
        while self._until("script_finished").script_finished == ForwardMsg.FINISHED_EARLY_FOR_RERUN:
            pass

    def _get(self, path: str) -> bytes:
        response = self.http.get(f"http://{self.host}{path}", timeout=PATIENCE_SECONDS)
        response.raise_for_status()
        self.received += response.content * self.record
        return response.content

    def _send(self, **fields: Any) -> None:
        self._socket.send(BackMsg(**fields).SerializeToString())

    def _until(self, wanted: str) -> Any:
        while True:
            data = self._socket.recv(PATIENCE_SECONDS, decode=False)
            self.received += data * self.record
            message = ForwardMsg.FromString(data)
            if (kind := message.WhichOneof("type")) == wanted:
                return message
            self._apply(kind, message)

    def _apply(self, kind: str | None, message: Any) -> None:
        if kind == "new_session":
            self._session = message.new_session.initialize.session_id
            self.theme = message.new_session.custom_theme
            if not message.metadata.run.fragment_ids:
                self._screen, self._timers = {}, {}
        elif kind == "navigation":
            self._page_hash = message.navigation.page_script_hash
            self.main_pages = [page.url_pathname for page in message.navigation.app_pages if not page.section_header]
        elif kind == "auto_rerun":
            self._timers[message.auto_rerun.fragment_id] = message.auto_rerun.interval
        elif kind == "page_info_changed":
            self._query = dict(parse_qsl(message.page_info_changed.query_string))
        elif kind == "page_not_found":
            self.errors.append(f"No page {self._page!r}")
        elif kind == "delta":
            holder = message.delta.add_block if message.delta.HasField("add_block") else message.delta.new_element
            if name := holder.WhichOneof("type"):
                element = getattr(holder, name)
                self._screen[tuple(message.metadata.delta_path)] = name, element
                if name == "exception" or (name == "alert" and element.format == Alert.ERROR):
                    self.errors.append(element.body if name == "alert" else element.message)
