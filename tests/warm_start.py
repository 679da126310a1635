"""Runs `python -m sorter` in a fork of a process that has done the imports.

The command still has a process of its own, real workers and an ordinary exit. It only skips the
half of its time that is the same in every test.
"""

import atexit
import json
import os
import runpy
import signal
import subprocess
import sys
import tempfile
from functools import cache
from pathlib import Path

_LIMIT_SECONDS = 200
_STREAMS = ("stdout", "stderr")


@cache
def _server():
    server = subprocess.Popen(
        [sys.executable, __file__], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    )
    atexit.register(server.communicate)
    return server


def run(arguments, env):
    """Like `subprocess.run` with its output captured as text. One command runs at a time."""
    server = _server()
    with tempfile.TemporaryDirectory() as outputs:
        request = [arguments, env, os.getcwd(), outputs]
        print(json.dumps(request), file=server.stdin, flush=True)
        status = int(server.stdout.readline())
        printed = [Path(outputs, name).read_text() for name in _STREAMS]
    return subprocess.CompletedProcess(arguments, status, *printed)


def _become_sorter(arguments, env, folder, outputs):
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    for number, name in enumerate(_STREAMS, 1):
        os.dup2(os.open(Path(outputs, name), os.O_WRONLY | os.O_CREAT), number)
    os.environ.clear()
    os.environ.update(env)
    os.chdir(folder)
    signal.alarm(_LIMIT_SECONDS)
    sys.argv[1:] = arguments
    runpy.run_module("sorter", run_name="__main__", alter_sys=True)


def _serve():
    sys.path[0] = str(Path(__file__).parents[1])
    import sorter.cli
    import sorter.sorting.batch
    import sorter.system.logs  # noqa: F401

    for request in sys.stdin:
        if not (child := os.fork()):
            _become_sorter(*json.loads(request))
            return
        print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), flush=True)


if __name__ == "__main__":
    _serve()
