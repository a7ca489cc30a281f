"""Draw a file chooser that hands its file over and keeps nothing."""

import weakref
from collections.abc import Callable

import streamlit as st

from core import limits
from core.notices import InputError, quoted

from .receiving import TICKET_START, Upload, redeem
from .tab import refuses_cookies, this_tab

UNCLAIMED = "The upload waited too long for its page and was dropped. Choose the file again."


def uploader(
    label: str, receive: Callable[[str, bytes], None], help_text: str | None = None, most_bytes: int | None = None
) -> None:
    """Draw a file chooser. `receive` gets the file's name and content before the page is drawn again.

    If it raises InputError, the message stands under the chooser. `most_bytes` is a table's limit unless given.
    """
    most = most_bytes or limits.FILE_BYTES
    count = st.session_state.setdefault("server.uploads", 0)
    key = f"upload.{count}.{label}"
    refusal_key = f"server.refusal.{label}"

    def hand_over() -> None:
        st.session_state["server.uploads"] += 1  # a new key empties the widget, so the same file can be chosen again
        if (file := st.session_state[key]) is None:
            return
        try:
            _hand_over(file.name, file.getvalue(), receive, most)
        except InputError as error:
            st.session_state[refusal_key] = str(error)

    # Streamlit turns down an upload that comes without its cookie against forged requests.
    blocked = refuses_cookies() and st.get_option("server.enableXsrfProtection")
    megabytes = max(most // limits.MB, 1)
    st.file_uploader(label, key=key, on_change=hand_over, help=help_text, max_upload_size=megabytes, disabled=blocked)
    if refusal := st.session_state.pop(refusal_key, None):
        st.error(refusal, icon=":material/error:")


def _hand_over(name: str, content: bytes, receive: Callable[[str, bytes], None], most: int) -> None:
    tab = this_tab()
    upload = _upload_behind(name, content)
    try:
        _require_usable(upload, most)
        receive(upload.name, upload.data)
    except BaseException:
        upload.release()
        raise
    # The first page drawn from a table takes memory too. Should the tab close first, its end frees the share.
    tab.when_drawn.append(weakref.finalize(tab, upload.release))


def _upload_behind(name: str, content: bytes) -> Upload:
    """Return the upload behind a ticket.

    With no server in front, as in a page's test, the content is the file itself.
    """
    if not content.startswith(TICKET_START.encode()):
        return Upload(lambda: None, name, content)
    return redeem(content.decode(errors="replace")) or Upload(lambda: None, refusal=UNCLAIMED)


def _require_usable(upload: Upload, most: int) -> None:
    if upload.refusal:
        raise InputError(upload.refusal)
    if len(upload.data) > most:
        raise InputError(
            f"{quoted(upload.name)} is {len(upload.data) / limits.MB:,.0f} MB; the limit is {most // limits.MB:,} MB. "
            "Save a part of it and use that."
        )
