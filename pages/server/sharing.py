"""Give the lessons' Share an address that a phone can reach, or say how to get one."""

import socket
from contextlib import suppress
from ipaddress import IPv4Address, ip_address
from urllib.parse import urlsplit, urlunsplit

import psutil
import segno
import streamlit as st
from starlette.requests import Request

from core.notices import InputError
from core.reporting.markup import as_html

LONGEST_LINK = 600
ONLY_HERE = (
    "This address works on this computer only. For phones, start the server again with `--server.address 0.0.0.0`, "
    "which opens the whole dashboard to your network."
)
NO_NETWORK = "This computer is on no network, so the address works only here. Join one, and press Share again."
SAME_NETWORK = "Phones must be on the same network as this computer."


def is_loopback(host: str | None) -> bool:
    """Say whether a host's name or address means this very computer."""
    with suppress(ValueError):
        return ip_address(host or "").is_loopback
    return host == "localhost"


def network_addresses() -> list[str]:
    """Return this computer's addresses, the likeliest first.

    A container's or a VPN's is seldom in the range that routers hand out.
    """
    is_up = {name for name, state in psutil.net_if_stats().items() if state.isup}
    found = [
        IPv4Address(entry.address)
        for name, entries in psutil.net_if_addrs().items()
        for entry in entries
        if name in is_up and entry.family == socket.AF_INET
    ]
    usable = [str(address) for address in found if not (address.is_loopback or address.is_link_local)]
    return sorted(usable, key=lambda address: (not address.startswith("192.168."), address.startswith("172.")))


def reachable(link: str, listening_on: str | None, addresses: list[str]) -> tuple[str, str, bool]:
    """Return the link to hand out, what to say about it, and whether it can work on another device."""
    parts = urlsplit(link)
    if not is_loopback(parts.hostname):
        return link, "", True
    if is_loopback(listening_on):
        return link, ONLY_HERE, False
    if not addresses:
        return link, NO_NETWORK, False
    first, *others = addresses
    instead = f" If they cannot connect, try {' or '.join(others)} in place of {first}." if others else ""
    return urlunsplit((parts.scheme, f"{first}:{parts.port or 80}", *parts[2:])), SAME_NETWORK + instead, True


def shared(request: Request) -> dict[str, str | None]:
    """Return the answer to the player, which sends the link as its own browser sees it."""
    link = request.query_params.get("link", "")[:LONGEST_LINK]
    # Only whoever sits at this computer is told its addresses.
    is_here = request.client is not None and is_loopback(request.client.host) and is_loopback(request.url.hostname)
    try:
        link, advice, works = reachable(link, st.get_option("server.address"), network_addresses() if is_here else [])
    except ValueError:
        raise InputError("That is no link.") from None
    code = segno.make(link, micro=False).png_data_uri(scale=8) if works else None
    return {"link": link, "advice": as_html(advice), "code": code}
