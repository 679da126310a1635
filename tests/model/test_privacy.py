"""Once the model is cached, nothing leaves the machine, and nothing is kept to identify it."""

import shutil
import subprocess
import sys
import time

import pytest
from support import flower, other, tree, wait_for

PROXY = """
import socket, sys
with socket.create_server(("127.0.0.1", 0)) as server:
    print(server.getsockname()[1], flush=True)
    while True:
        with server.accept()[0] as client, open(sys.argv[1], "ab") as log:
            log.write(b"connection: " + client.recv(200))
"""
# Left to itself, ONNX Runtime first reports some seconds after it loads.
WATCH_SECONDS = 12


@pytest.fixture
def isolated(site):
    """A site with a fresh home and a cached model, whose whole network is a proxy that logs."""
    if not shutil.which("strace") or not shutil.which("ip"):
        pytest.skip("needs strace and ip")
    site.configure(weights="default", workers=None, settle_seconds=None)
    site.run("check")
    shutil.copytree(f"{site.env.pop('XDG_CACHE_HOME')}/sorter", site.home / ".cache/sorter")
    (site.home / "proxy.log").touch()
    namespace = ["unshare", "-rn", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"]
    command = [*namespace, sys.executable, "-c", PROXY, site.home / "proxy.log"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as proxy:
        if not (port := proxy.stdout.readline().strip()):
            pytest.skip("needs user namespaces")
        # Nothing of the test's own environment may be what keeps a library quiet.
        site.env = {"HOME": str(site.home), "PATH": site.env["PATH"], "ORT_DISABLE_TELEMETRY": "0"}
        for name in ("http_proxy", "https_proxy", "all_proxy"):
            site.env |= dict.fromkeys((name, name.upper()), f"http://127.0.0.1:{port}")
        site.prefix = ["nsenter", f"--target={proxy.pid}", "-U", "-n", "--preserve-credentials"]
        site.prefix += ["strace", "-DfA", "--seccomp-bpf", "-o", str(site.home / "calls.log")]
        site.prefix += ["-e", "trace=connect,sendto,sendmsg,sendmmsg"]
        yield site
        proxy.kill()


def test_the_daemon_and_the_commands_connect_nowhere_and_keep_no_identifier(isolated):
    site = isolated
    before = set(tree(site.home))
    site.start()
    site.drop({"a.jpg": flower(), "b.jpg": other()})
    wait_for(lambda: len(tree(site.sorted)) == 2, 120)
    watch_until = time.monotonic() + WATCH_SECONDS
    site.run("evaluate", site.sorted, "--plot", site.state / "plot.png")
    time.sleep(max(0, watch_until - time.monotonic()))
    site.stop()

    calls = (site.home / "calls.log").read_text().splitlines()
    assert any("exited with 0" in call for call in calls), "strace saw nothing at all"
    ours = ("out/", "state/", "log", "calls.log")
    leaks = {
        "calls": [call for call in calls if "AF_INET" in call],
        "proxy": (site.home / "proxy.log").read_bytes(),
        "files": [name for name in set(tree(site.home)) - before if not name.startswith(ours)],
    }
    assert leaks == {"calls": [], "proxy": b"", "files": []}
