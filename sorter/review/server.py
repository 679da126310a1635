"""Serves the review page to holders of this run's secret only."""

import contextlib
import logging
import os
import secrets
import signal
import sys
import threading
import webbrowser
from collections.abc import Callable, Collection

from flask import Flask, Response, abort, jsonify, redirect, request
from waitress.server import create_server
from werkzeug import Response as BaseResponse
from werkzeug.exceptions import HTTPException

from sorter.config import Config
from sorter.review.addresses import OWN_NAMES, Listener, name_in
from sorter.review.pictures import Pictures
from sorter.review.routes import routes
from sorter.review.session import Session
from sorter.system.sockets import account_of

_LOOPBACK = "127.0.0.1"
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; frame-ancestors 'none'; base-uri 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}
_WRONG_ADDRESS = (
    "This address is not that of the `sorter review` which is running now. Each start makes a new"
    " one: open the address that it printed."
)
_WRONG_NAME = (
    "This page does not answer to this name. To add one, start `sorter review` with"
    " --allow-host NAME."
)


def _is_own_account() -> bool:
    client = request.environ["REMOTE_ADDR"], int(request.environ["REMOTE_PORT"])
    return account_of(client, (_LOOPBACK, int(request.environ["SERVER_PORT"]))) == os.geteuid()


def make_app(
    config: Config,
    pictures: Pictures,
    token: str,
    tickets: set[str],
    names: Collection[str] = OWN_NAMES,
) -> Flask:
    """The token leads every path. A cookie would be sent to every other port on this host.

    A browser is started with a ticket instead, since any user can read its command line, and a
    snap or flatpak cannot read our files. A ticket leads to the token once, for this account only.
    """
    app = Flask(__name__, static_folder=None)
    app.config["MAX_CONTENT_LENGTH"] = 1 << 21
    app.register_blueprint(routes(Session(config), pictures), url_prefix=f"/{token}")

    @app.before_request
    def guard() -> BaseResponse | None:
        host = request.headers.get("Host", "")
        # Any port, for the sake of `ssh -L`. Another name would mean DNS rebinding.
        if name_in(host) not in names:
            abort(403, _WRONG_NAME)
        # With https, a proxy of the user's stands in front.
        if request.headers.get("Origin") not in (None, f"http://{host}", f"https://{host}"):
            abort(403, "Requests from other sites are refused.")
        given = request.path.split("/")[1]
        if given in tickets and _is_own_account():
            tickets.discard(given)
            return redirect(f"/{token}/")
        if not secrets.compare_digest(given.encode(errors="replace"), token.encode()):
            abort(403, _WRONG_ADDRESS)
        return None

    @app.errorhandler(HTTPException)
    def explain(error: HTTPException) -> tuple[Response, int]:
        """A sentence: as text for a person who has opened the address, and as JSON for a script."""
        is_for_a_person = request.accept_mimetypes.best == "text/html"
        as_text = Response(error.description, mimetype="text/plain")
        return as_text if is_for_a_person else jsonify(error=error.description), error.code or 500

    @app.after_request
    def harden(response: Response) -> Response:
        response.headers.update(_HEADERS)
        return response

    return app


def serve(
    config: Config, listener: Listener, announce: Callable[[str], None], *, open_browser: bool
) -> None:
    token = secrets.token_urlsafe(24)
    tickets: set[str] = set()
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    with contextlib.closing(Pictures(config.workers)) as pictures:
        app = make_app(config, pictures, token, tickets, listener.names)
        server = create_server(app, sockets=[listener.socket], threads=16)
        announce(f"{listener.origin}/{token}/")
        # Without a display, `webbrowser` would take over the terminal with a text browser.
        has_display = os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")
        host, port = listener.socket.getsockname()[:2]
        # Only on that address can we tell whose browser it is.
        if open_browser and has_display and host in (_LOOPBACK, "0.0.0.0"):
            tickets.add(ticket := secrets.token_urlsafe(24))
            address = f"http://{_LOOPBACK}:{port}/{ticket}"
            threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()
        server.run()
