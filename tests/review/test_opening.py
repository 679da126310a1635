import http.client
import os
import socket
import subprocess
from urllib.parse import urlsplit

import pytest
from review.forwarder import forwarded
from support import flower, tree, wait_for


@pytest.fixture
def addresses(site):
    """The printed address, and the one that the browser was started with."""
    browser, given = site.home / "browser", site.home / "given"
    browser.write_text(f'#!/bin/sh\necho "$@" > {given}\n')
    browser.chmod(0o755)
    site.env |= {"BROWSER": str(browser), "DISPLAY": ":99"}
    printed = site.spawn("review", stdout=subprocess.PIPE).stdout.readline().decode()
    opened = wait_for(lambda: given.exists() and given.read_text())
    return urlsplit(printed.strip()), urlsplit(opened.strip())


def visit(address, uid=None):
    own = os.geteuid()
    os.seteuid(uid or own)
    try:
        client = socket.socket()  # A socket belongs to the account that makes it.
    finally:
        os.seteuid(own)
    with client:
        client.connect((address.hostname, address.port))
        connection = http.client.HTTPConnection(address.netloc)
        connection.sock = client
        connection.request("GET", address.path)
        response = connection.getresponse()
        return response.status, response.getheader("Location")


def test_the_browser_needs_no_file_and_is_not_given_the_token(addresses):
    printed, opened = addresses
    assert opened.scheme == "http" and printed.path.strip("/") not in opened.geturl()
    assert visit(opened) == (302, printed.path)
    assert visit(opened) == (403, None)


@pytest.mark.skipif(os.geteuid(), reason="needs root, to be another account")
def test_the_browsers_address_is_useless_to_another_account(addresses):
    printed, opened = addresses
    assert visit(opened, uid=65534) == (403, None)
    assert visit(opened) == (302, printed.path)


def test_a_browser_gets_in_by_its_ticket_and_through_a_forwarded_port(site, addresses, page):
    printed, opened = addresses
    page.open(opened.geturl())
    assert page.driver.current_url == printed.geturl()
    site.drop({"a.jpg": flower()})
    site.run("sort")
    with forwarded(printed.port) as port:
        page.open(f"http://localhost:{port}{printed.path}")
        wait_for(lambda: page.card("a.jpg").get_property("naturalWidth"))
        page.click(page.card("a.jpg", ".move"))
        page.expect("#message", ["Moved a.jpg to noflowers."])
    assert list(tree(site.sorted)) == ["noflowers/a.jpg"]
