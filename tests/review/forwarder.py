"""Forwards a port on the loopback address to another there, as `ssh -L` does."""

import contextlib
import select
import socket
import socketserver
import threading


@contextlib.contextmanager
def forwarded(port):
    """Gives the new port."""

    class Relay(socketserver.BaseRequestHandler):
        def handle(self):
            with contextlib.suppress(OSError), socket.create_connection(("127.0.0.1", port)) as far:
                other_end = {self.request: far, far: self.request}
                while True:
                    for end in select.select(list(other_end), [], [])[0]:
                        if not (data := end.recv(1 << 16)):
                            return
                        other_end[end].sendall(data)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Relay) as server:
        server.daemon_threads = True
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server.server_address[1]
        finally:
            server.shutdown()
