"""The real review server on a real archive, but in this process, where a test can hold it up."""

import http.client
import json
import secrets
import threading
from urllib.parse import urlsplit

from support import flower, other, tree
from werkzeug.serving import make_server

from sorter.config import load_config
from sorter.review.server import make_app


def flowers(count, start=0):
    return {f"f{number:03}.jpg": flower(number) for number in range(start, start + count)}


def no_flower(seed=0):
    return other(seed) + b"other"


def names_in(folder):
    return sorted(tree(folder))


class Gate:
    """Holds up whoever passes, until it is opened."""

    def __init__(self):
        self.is_reached, self._is_open = threading.Event(), threading.Event()
        self.open = self._is_open.set

    def wait(self):
        self.is_reached.set()
        self._is_open.wait(120)


class Served:
    def __init__(self, config_path, pictures):
        self._config_path, self._pictures = config_path, pictures
        self._gates = {}
        self._server = make_server("127.0.0.1", 0, self._answer, threaded=True)
        self.restart()
        threading.Thread(target=self._server.serve_forever, args=[0.01], daemon=True).start()

    def restart(self):
        """As a new `sorter review` on the same port."""
        token = secrets.token_urlsafe(8)
        self._app = make_app(load_config(self._config_path), self._pictures, token, set())
        self.address = f"http://127.0.0.1:{self._server.port}/{token}/"

    def hold_up(self, ending):
        """Requests whose address ends so wait at the gate that is returned."""
        return self._gates.setdefault(ending, Gate())

    def _answer(self, environ, start_response):
        for ending, gate in list(self._gates.items()):
            if environ["RAW_URI"].endswith(ending):
                gate.wait()
        return self._app(environ, start_response)

    def close(self):
        for gate in self._gates.values():
            gate.open()
        self._server.shutdown()
        self._server.server_close()


def ask(address, path, body=None, **headers):
    """The status of a request, and its answer if that is JSON."""
    parts = urlsplit(address)
    connection = http.client.HTTPConnection(parts.netloc, timeout=60)
    target = path if path.startswith("/") else parts.path + path
    headers["Content-Type"] = "application/json"
    if body is None:
        connection.request("GET", target, None, headers)
    else:
        connection.request("POST", target, json.dumps(body), headers)
    with connection.getresponse() as response:
        is_json = response.getheader("Content-Type") == "application/json"
        answer = json.load(response) if is_json else None
    connection.close()
    return response.status, answer
