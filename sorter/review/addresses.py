"""Where the review page listens, and by which names a browser may ask for it."""

import ipaddress
import re
import socket
from collections.abc import Sequence
from typing import NamedTuple
from urllib.parse import urlsplit

OWN_NAMES = ("127.0.0.1", "localhost", "::1")
"""These always mean the browser's own machine, as with `ssh -L` or a container's published port."""


def name_in(address: str) -> str:
    """The bare name in `NAS.local:8765`, `[::1]` or a pasted URL. Empty if there is none."""
    is_bare_ipv6 = address.count(":") > 1 and "[" not in address and "/" not in address
    address = f"[{address}]" if is_bare_ipv6 else address
    try:
        name = urlsplit(address if "://" in address else f"//{address}").hostname or ""
        name = name.rstrip(".").encode("idna").decode()  # As a browser sends it.
    except ValueError:
        return ""
    return name if re.fullmatch(r"[\w.:-]+", name) else ""


class Listener(NamedTuple):
    socket: socket.socket
    names: tuple[str, ...]
    """All that the page answers to. The first is the one to tell the user."""

    @property
    def origin(self) -> str:
        name = f"[{self.names[0]}]" if ":" in self.names[0] else self.names[0]
        return f"http://{name}:{self.socket.getsockname()[1]}"

    @property
    def is_loopback(self) -> bool:
        return ipaddress.ip_address(self.socket.getsockname()[0]).is_loopback


def listen(host: str, port: int, names: Sequence[str]) -> Listener:
    """`host` counts as one of the names, unless it stands for every address of this machine."""
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        bound = socket.create_server((host, port), family=family, dualstack_ipv6=host == "::")
    except OSError as error:
        cause = str(error.strerror).partition(" (while")[0]
        raise OSError(error.errno, f"cannot listen on {host}, port {port}: {cause}") from error
    is_everywhere = ipaddress.ip_address(bound.getsockname()[0]).is_unspecified
    return Listener(bound, (*names, *([] if is_everywhere else [host]), *OWN_NAMES))
