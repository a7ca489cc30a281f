"""The middleware, called directly, in front of a stand-in for Streamlit."""

import asyncio
import logging
from functools import partial
from types import SimpleNamespace

import pytest
from loops import run_to_end
from starlette.datastructures import Headers
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response
from streamlit.testing.v1 import AppTest

from core import limits
from core.notices import InputError
from core.running.jobs import UNEXPECTED
from pages.server import downloads, news, receiving
from pages.server.cookie import BOOT, COOKIE, VisitorCookie
from pages.server.process import log_without_data

KEY = "a" * 64
SECRET = "Ada"


def call(app, method="GET", query="", headers=None, chunks=(b"",), hangs_up=False):
    messages = [{"type": "http.request", "body": chunk, "more_body": True} for chunk in chunks]
    messages.append({"type": "http.disconnect" if hangs_up else "http.request"})
    scope = {"type": "http", "method": method, "path": "/v1.2/page", "query_string": query.encode()}
    sent = []

    async def receive():
        return messages.pop(0) if messages else await asyncio.Future()

    async def send(message):
        sent.append(message)

    run_to_end(app({**scope, "headers": Headers(headers or {}).raw}, receive, send))
    return SimpleNamespace(
        status=sent[0]["status"],
        headers=Headers(raw=sent[0]["headers"]),
        body=b"".join(message["body"] for message in sent[1:]),
        finished=not sent[-1].get("more_body"),
    )


def test_a_page_renews_the_cookie_and_an_asset_never_carries_it(monkeypatch):
    restarts = []
    old = {"cookie": f"{COOKIE}=00000000-tab-{KEY}"}
    working = {KEY}
    with_cookie = partial(VisitorCookie, on_restart=restarts.append, has_work=working.__contains__)
    asset = with_cookie(Response("", media_type="text/css"))
    assert "set-cookie" not in call(asset, headers=old).headers
    assert "set-cookie" not in call(asset).headers
    unchanged_page = with_cookie(Response(status_code=304))
    renewed = call(unchanged_page, headers={**old, "accept": "text/html"}).headers["set-cookie"]
    value, *attributes = renewed.split("; ")
    assert value == f"{COOKIE}={BOOT}-tab-{KEY}"
    assert set(attributes) == {"HttpOnly", f"Max-Age={400 * 24 * 3600}", "Path=/", "SameSite=lax"}
    again = call(with_cookie(HTMLResponse("")), headers={"cookie": renewed.split(";")[0]})
    assert again.headers["set-cookie"] == renewed
    assert restarts == [KEY]
    working.clear()
    idle = call(with_cookie(HTMLResponse("")), headers={"cookie": value}).headers["set-cookie"].split(";")[0]
    monkeypatch.setattr("pages.server.cookie.BOOT", "11111111")
    call(with_cookie(HTMLResponse("")), headers={"cookie": idle})
    assert restarts == [KEY]


def offering():
    import streamlit as st

    from pages.server.downloads import download

    download("Save", st.session_state["make"], 'naïve "a".csv')


@pytest.fixture
def offered(monkeypatch):
    monkeypatch.setattr(downloads, "SETTLING_SECONDS", 0)

    def offer(make):
        page = AppTest.from_function(offering, default_timeout=60)
        page.session_state["make"] = make
        query = page.run().get("link_button")[0].proto.url[1:]
        return SimpleNamespace(page=page, fetch=lambda: call(downloads.Downloads(None), query=query))

    return offer


@pytest.mark.parametrize("made, file", [("é", "é".encode()), (b"", b""), ([b"a", b"", b"b"], b"ab")])
def test_a_download_is_text_bytes_or_pieces(offered, made, file):
    response = offered(lambda: made).fetch()
    assert (response.body, response.finished) == (file, True)
    assert response.headers["content-disposition"].endswith("na%C3%AFve%20%22a%22.csv")


@pytest.mark.parametrize(
    "error, words", [(InputError("Too <b>large."), "Too &lt;b&gt;large."), (KeyError(SECRET), UNEXPECTED)]
)
def test_a_download_that_cannot_be_made_says_why(offered, error, words, caplog):
    def make():
        raise error

    response = offered(make).fetch()
    assert response.status >= 400
    assert words in response.body.decode()
    assert SECRET not in caplog.text + response.body.decode()


def test_a_download_that_breaks_off_is_left_unfinished_and_the_page_is_told(offered):
    def make():
        yield b"first"
        raise InputError("Too large.")

    offer = offered(make)
    assert not offer.fetch().finished
    assert "Too large." in news.take(offer.page.session_state[COOKIE])


def test_a_link_that_needs_no_cookie_works_once_and_its_button_gets_another(offered):
    offer = offered(lambda: "rows")
    assert [offer.fetch().status, offer.fetch().status] == [200, 404]
    renewed = offer.page.run().get("link_button")[0].proto.url[1:]
    assert call(downloads.Downloads(None), query=renewed).body == b"rows"


def test_downloads_end_with_their_workspace(offered):
    offer = offered(lambda: "rows")
    downloads.withdraw(offer.page.session_state[COOKIE])
    assert offer.fetch().status == 404


class Gate:
    """Stands in for both Streamlit's upload route and the admission."""

    def __init__(self, status=204, refusal=None):
        self.status = status
        self.refusal = refusal
        self.reserved = set()

    async def __call__(self, scope, receive, send):
        async with Request(scope, receive).form() as form:
            self.ticket = (await form["file"].read()).decode()
        await Response(status_code=self.status)(scope, receive, send)

    async def reserve(self, ticket, visitor, size, start):
        if self.refusal:
            raise InputError(self.refusal)
        self.reserved.add(ticket)

    def release(self, ticket):
        self.reserved.discard(ticket)

    def put(self, data, stated_size=None, **options):
        head = '--b\r\nContent-Disposition: form-data; name="f"; filename="données; 1.csv"\r\n\r\n'.encode()
        body = head + data + b"\r\n--b--\r\n"
        headers = {"content-type": "multipart/form-data; boundary=b", "content-length": str(stated_size or len(body))}
        chunks = [body[start : start + 7] for start in range(0, len(body), 7)]
        response = call(receiving.Uploads(self, self), "PUT", headers=headers, chunks=chunks, **options)
        return response.status, receiving.redeem(self.ticket)


@pytest.mark.parametrize("data", [b"", b"a,b\r\n--c\r\n1,2\r\n"])
def test_an_upload_arrives_whole_and_counts_until_released(data):
    gate = Gate()
    status, upload = gate.put(data)
    assert (status, upload.name, upload.data) == (204, "données; 1.csv", data)
    assert bool(gate.reserved) == bool(data)
    upload.release()
    assert not gate.reserved
    assert receiving.redeem(gate.ticket) is None


def test_an_upload_that_is_not_taken_leaves_nothing_set_aside():
    forged, broken, full, huge = Gate(status=403), Gate(), Gate(refusal="Full."), Gate()
    assert forged.put(b"a,b\n1,2") == (403, None)
    assert broken.put(b"a,b\n1,2", hangs_up=True) == (400, None)
    assert full.put(b"a,b\n1,2")[1].refusal == "Full."
    assert "limit of 3,072 MB" in huge.put(b"a,b\n1,2", stated_size=4000 * limits.MB)[1].refusal
    assert not any(gate.reserved for gate in (forged, broken, full, huge))


def choosing():
    import streamlit as st

    from pages.server.uploads import uploader

    uploader("Table", lambda name, data: st.session_state.update(received=data))


def test_a_refused_upload_is_explained_under_its_chooser():
    gate = Gate(refusal="Full.")
    _, upload = gate.put(b"a,b\n1,2")
    receiving._waiting[gate.ticket] = upload
    page = AppTest.from_function(choosing, default_timeout=60).run()
    page.file_uploader[0].upload("a.csv", gate.ticket.encode()).run()
    assert page.error[0].value == "Full."
    assert "received" not in page.session_state


def test_no_logger_quotes_an_error(caplog):
    with log_without_data():
        logging.getLogger("any.library").error("Failed on %s", SECRET, exc_info=KeyError(SECRET))
    assert "KeyError" in caplog.text
    assert SECRET not in caplog.text
