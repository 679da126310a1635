import errno

import pytest
from support import flower

from sorter.config import load_config
from sorter.filing import transfer
from sorter.imaging import UnreadableError
from sorter.sorting.batch import Request, sort_batch
from sorter.sorting.report import Report
from sorter.sorting.retry import COME_TO_AN_END, NEVER_GIVE_UP
from sorter.system.errors import BusyError


@pytest.mark.parametrize("code", [errno.EBUSY, errno.EIO])
def test_a_passing_error_is_retried_with_no_further_event(site, monkeypatch, code):
    site.drop({"a.jpg": flower()})
    real, errors = transfer.rename_new, [OSError(code, "passing")] * 2

    def flaky(old, new):
        if errors:
            raise errors.pop()
        real(old, new)

    monkeypatch.setattr(transfer, "rename_new", flaky)
    sort_batch(Request(load_config(site.config)), report := Report(), progress=lambda *_: None)
    site.expect({"flowers/a.jpg": flower()})
    assert not report.failures and not errors


def test_a_batch_gives_up_and_the_daemon_does_not():
    passing, lasting = OSError(errno.EIO, ""), OSError(errno.EACCES, "")
    assert [COME_TO_AN_END.seconds_to_retry(passing, made) for made in (1, 2, 3)] == [0.5, 1, None]
    assert COME_TO_AN_END.seconds_to_retry(lasting, 1) is None
    assert NEVER_GIVE_UP.seconds_to_retry(lasting, 10_000) == 300
    assert NEVER_GIVE_UP.seconds_to_retry(BusyError("open"), 10_000) == 4
    assert NEVER_GIVE_UP.seconds_to_retry(UnreadableError(), 1) is None
