"""Who gets in, and what a request cannot do."""

import subprocess
from urllib.parse import urlsplit

import psutil
from review.served import ask, flowers
from support import flower, tree


def test_only_the_tokens_holder_on_this_origin_gets_in(site):
    site.drop({"a.jpg": flower()})
    site.run("sort")
    process = site.spawn("review", "--no-browser", stdout=subprocess.PIPE)
    address, before = process.stdout.readline().decode().strip(), tree(site.sorted)

    def status(path, body=None, **headers):
        return ask(address, path, body, **headers)[0]

    [listening] = psutil.Process(process.pid).net_connections("inet")
    assert listening.laddr.ip == "127.0.0.1"
    assert status("picture/1") == 200
    assert {status(path) for path in ("/", "/picture/1", "/wrong/picture/1")} == {403}
    assert status("picture/1", Host="example.com") == 403
    assert {status(path) for path in ("picture/999", "../server.py", "%2e%2e/server.py")} == {404}
    [card] = ask(address, "api/listing")[1]["cards"]
    move = {"photos": [[1, card["filed_at"], "flowers"]], "label": "noflowers"}
    assert status("api/file", move, Origin="null") == 403
    assert status("api/file", move | {"label": "../up"}) == 409
    assert tree(site.sorted) == before
    assert status("api/file", move) == 200 and tree(site.sorted) != before


def test_a_request_that_makes_no_sense_gets_a_sentence(bench, server):
    bench.sort(flowers(1))
    for path, body in (
        ("api/listing?since=yesterday", None),
        (f"api/listing?like={1 << 70}", None),
        ("api/file", []),
        ("api/file", {"photos": [[1 << 70, 0, "flowers"]], "label": None}),
        ("api/cards", {"ids": list(range(5001))}),
        ("api/undo", {"batch": "last"}),
    ):
        status, answer = ask(server.address, path, body)
        assert status == 400 and "cannot be used" in answer["error"]


def started(site, *options):
    process = site.spawn("review", "--no-browser", *options, stdout=subprocess.PIPE)
    return process, urlsplit(process.stdout.readline().decode().strip())


def test_on_every_address_it_still_wants_its_token_its_names_and_its_origin(site):
    names = ["--allow-host", "http://NAS.local:8765/", "--allow-host", "fd00::5"]
    process, printed = started(site, "--host", "0.0.0.0", *names, "--allow-host", "bücher.example")
    [listening] = psutil.Process(process.pid).net_connections("inet")
    assert (listening.laddr.ip, printed.hostname) == ("0.0.0.0", "nas.local")

    def status(path="api/listing", **headers):
        return ask(f"http://127.0.0.1:{printed.port}{printed.path}", path, **headers)[0]

    for name in ("nas.local:8765", "NAS.local.", "[fd00::5]:80", "xn--bcher-kva.example"):
        assert status(Host=name) == 200
    for name in ("example.com", "nas.local.example.com", "0.0.0.0"):
        assert status(Host=name) == 403
    assert status() == 200 and status("/api/listing", Host="nas.local") == 403
    assert status(Host="nas.local", Origin="https://nas.local") == 200
    assert status(Host="nas.local", Origin="http://nas.local:81") == 403
    assert status(Host="nas.local", Origin="http://example.com") == 403


def test_one_chosen_address_is_a_name_of_the_page(site):
    _, printed = started(site, "--host", "127.0.0.2")
    assert printed.hostname == "127.0.0.2"
    assert ask(printed.geturl(), "api/listing")[0] == 200


def test_an_address_or_name_that_cannot_serve_gets_a_sentence(site):
    assert "is not a name" in site.run("review", "--allow-host", "*", status=2).stderr
    _, printed = started(site)
    taken = site.run("review", "--port", printed.port, status=1).stderr
    assert f"cannot listen on 127.0.0.1, port {printed.port}: Address already in use" in taken
