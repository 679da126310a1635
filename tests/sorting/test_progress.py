"""What a long command draws on a terminal."""

import contextlib
import os
import pty
import termios

from support import flower


def test_a_warning_gets_a_line_of_its_own_and_the_bar_is_wiped(site):
    site.drop({f"{number}.jpg": flower(number) for number in range(30)} | {"junk.jpg": b"junk"})
    screen, terminal = pty.openpty()
    termios.tcsetwinsize(terminal, (24, 100))
    process = site.spawn("sort", stdout=terminal, stderr=terminal)
    os.close(terminal)
    drawn = b""
    with contextlib.suppress(OSError), open(screen, "rb", 0) as output:  # It ends with EIO.
        while part := output.read(4096):
            drawn += part
    assert process.wait() == 1 and b"Sorting" in drawn
    lasting = [line.rpartition("\r")[2] for line in drawn.decode().split("\r\n")]
    assert any("junk.jpg" in line for line in lasting)
    assert any(line.startswith("Filed 30 photos") for line in lasting)
    assert not any("Sorting" in line for line in lasting)
