"""What a move that has ended means for the journal."""

from sorter.filing import noting, tidying
from sorter.filing.outcome import Outcome
from sorter.filing.plan import place_beside
from sorter.filing.transfer import Pulse
from sorter.journal.journal import Journal
from sorter.journal.plans import Move, Purpose, Step
from sorter.journal.records import FiledFile, FiledShot, ShotState
from sorter.system.signature import entry_at


def record(journal: Journal, move: Move, pulse: Pulse) -> None:
    """Call it inside a transaction. If it raises OSError, nothing has been written."""
    outcome = Outcome(move, journal.shots.get(move.shot), pulse)
    if move.purpose is Purpose.UNSORT:
        noting.note_undone(journal, outcome)
    if not move.steps:
        _record_findings(journal, outcome)
        noting.note_originals(journal, outcome)
    elif outcome.has_effect:
        journal.moves.mark_done(move)
        if not move.error or move.purpose is Purpose.SORT:
            _record_findings(journal, outcome)
        _record_files(journal, outcome)
        if outcome.photo:
            _record_shot(journal, outcome)
        noting.note_originals(journal, outcome)
        tidying.remove_emptied_folders(outcome)
    else:
        journal.moves.abandon(move)
    if move.dragged:
        _record_drag(journal, move)


def _record_findings(journal: Journal, outcome: Outcome) -> None:
    move, before = outcome.move, outcome.before
    if before and before.is_in_place and move.purpose is Purpose.UPDATE and move.steps:
        move.renamed = move.renamed or _renames_by_steps(before, move)
    if move.renamed:
        journal.placing.rename_originals(move.shot, move.renamed)
        noting.forget_old_names(journal, move)
        outcome.before = journal.shots.get(move.shot)
    if move.displaces:
        journal.placing.mark(move.displaces, ShotState.DISPLACED)


def _renames_by_steps(before: FiledShot, move: Move) -> dict[str, str]:
    """A crash loses what was found out. But a shot in place has its steps where it now stands."""
    old_photo, photo = before.photo.path, move.lead.source
    if photo == old_photo:
        return {}
    sources = {step.source for step in move.steps}
    places = {it.path: place_beside(photo, it.path, old_photo) for it in before.companions}
    return {old_photo: photo} | {old: new for old, new in places.items() if new in sources}


def _record_files(journal: Journal, outcome: Outcome) -> None:
    move, filed = outcome.move, {}
    if outcome.before and move.purpose is Purpose.SORT:
        journal.placing.clear(move.shot)  # It is filed anew.
    elif outcome.before:
        filed = {file.path: file for file in outcome.before.files}
    for step in outcome.made:
        is_deleted = step.rewrite is not None and step.rewrite.content is None
        is_new = outcome.is_from_original(step) or outcome.ends_in_place(step)
        if move.purpose is Purpose.PRUNE:
            _record_pruned(journal, outcome, step)
        elif move.purpose is Purpose.UNSORT or is_deleted:
            journal.placing.remove(move.shot, step.start)
        elif step.start not in filed and (is_new or step.action == "symlink"):
            _add(journal, outcome, step, filed)
        else:
            _relocate(journal, outcome, step, filed)


def _as_filed(outcome: Outcome, step: Step, origin: str, earlier: FiledFile | None) -> FiledFile:
    """`earlier` is what this shot had on record at the target."""
    was_there = earlier.was_there if earlier else step.duplicate and step.action != "symlink"
    signature = outcome.found[step.target] or step.signature
    return FiledFile(step.target, origin, signature, was_there, step.token if step.rewrite else "")


def _add(journal: Journal, outcome: Outcome, step: Step, filed: dict[str, FiledFile]) -> None:
    origin = step.target if outcome.ends_in_place(step) else step.source
    file = _as_filed(outcome, step, origin, filed.get(step.target) if step.duplicate else None)
    if step is outcome.photo and filed:
        journal.placing.replace_photo(outcome.move.shot, file)
    else:
        journal.placing.add(outcome.move.shot, file, is_photo=step is outcome.photo)


def _relocate(journal: Journal, outcome: Outcome, step: Step, filed: dict[str, FiledFile]) -> None:
    shot, origin = outcome.move.shot, step.target if outcome.ends_in_place(step) else ""
    earlier = filed.get(step.start) if step.start == step.target else None
    file = _as_filed(outcome, step, origin, earlier)
    journal.placing.relocate(shot, step.start, file, alone=step.action == "copy")
    if outcome.is_replaced(step) and tidying.put_away(step, journal.state):
        journal.placing.remove(shot, file.path)


def _record_pruned(journal: Journal, outcome: Outcome, step: Step) -> None:
    shot = outcome.move.shot
    if outcome.before and step.source == outcome.before.photo.origin:
        journal.placing.mark(shot, ShotState.GONE)
    else:
        journal.placing.remove(shot, step.start)
    journal.notes.forget(step.source)


def _record_shot(journal: Journal, outcome: Outcome) -> None:
    move = outcome.move
    if move.purpose is Purpose.UNSORT:
        journal.placing.unfile(move.shot)
        journal.moves.mark_undone(move.shot, 0)
    elif move.purpose is not Purpose.PRUNE:
        if outcome.before:
            _refile(journal, move)
        else:
            journal.placing.file_under(move.shot, move.label, is_corrected=move.is_corrected)
        if move.undoes:
            journal.moves.mark_undone(move.shot, move.undoes)


def _refile(journal: Journal, move: Move) -> None:
    """Give a shot that is on record its new label, route and analysis."""
    # The verdict of a corrected shot is never replaced, so it goes in while the shot is not one.
    if move.analysis and move.is_corrected:
        journal.analyses.replace(move.shot, move.analysis)
    journal.placing.file_under(move.shot, move.label, is_corrected=move.is_corrected)
    if move.analysis and not move.is_corrected:
        journal.analyses.replace(move.shot, move.analysis)
    journal.placing.cover_twins(move.shot)
    if move.route:
        journal.placing.reroute(move.shot, move.route)


def _record_drag(journal: Journal, move: Move) -> None:
    signatures = {path: entry_at(path) for path in move.dragged.values()}
    if not next(iter(signatures.values())):
        return  # The photo has been dragged on.
    for old_path, path in move.dragged.items():
        if (signature := signatures[path]) and not journal.shots.holding(path):
            journal.placing.relocate(move.shot, old_path, FiledFile(path, "", signature, False))
    _refile(journal, move)
