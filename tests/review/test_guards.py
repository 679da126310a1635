"""Who gets in, and what a request cannot do."""

import subprocess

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
