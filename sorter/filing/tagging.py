"""Plans what `action: tag` does to a shot's sidecars."""

import errno
from collections.abc import Collection, Mapping

from sorter.filing.keywords import SidecarError, reverted, sidecars_for, with_keyword
from sorter.filing.keywords.sidecars import read_sidecar
from sorter.filing.rewrite import require_writable
from sorter.journal.journal import Journal
from sorter.journal.plans import Rewrite, Step
from sorter.journal.records import FiledShot
from sorter.system.signature import Signature

_NO_FILE = Signature(0, 0, 0, 0)


def tagged(
    journal: Journal,
    files: Mapping[str, Signature],
    record: FiledShot | None,
    keyword: str,
    *,
    restores_keyword: bool = True,
    undone: Collection[str] = (),
) -> list[Step]:
    """A step for each of a shot's files, by which it ends with this keyword of ours, or none.

    Unless it `restores_keyword`, a sidecar that once got the keyword is left as the user has it.
    `undone` holds the tokens of steps that are being taken back.
    """
    tokens = {it.path: it.rewrite for it in (record.files if record else ()) if it.rewrite}
    steps = {path: Step("stay", path, path, signature) for path, signature in files.items()}
    wanted = sidecars_for(list(files)) if keyword else []
    for path in dict.fromkeys([*wanted, *tokens]):
        last = journal.moves.rewrite(tokens[path]) if path in tokens else None
        if last and last.keyword == keyword and not restores_keyword:
            continue
        try:
            change = _change(path, list(files), last, keyword if path in wanted else "")
        except SidecarError as error:
            raise OSError(errno.EINVAL, f"the sidecar is left alone: {error}", path) from None
        if last and tokens[path] in undone and change.previous == last.content:
            change = change._replace(content=last.previous)
        if change.content != change.previous:
            require_writable(path)
            steps[path] = Step("tag", path, path, files.get(path, _NO_FILE), rewrite=change)
    return list(steps.values())


def _change(path: str, files: list[str], last: Rewrite | None, keyword: str) -> Rewrite:
    current = untagged = read_sidecar(path)
    if current == b"":
        raise SidecarError("it is empty, so its writer may not have finished")
    if current is not None and last and last.keyword and last.content is not None:
        untagged = reverted(current, last.untagged, last.content, last.keyword)
        if last.keyword == keyword:  # Taking it out and putting it in would only reorder it.
            return Rewrite(keyword, current, untagged, with_keyword(current, keyword, files, path))
    content = with_keyword(untagged, keyword, files, path) if keyword else untagged
    return Rewrite(keyword, current, untagged, content)
