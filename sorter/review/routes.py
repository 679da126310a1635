"""The page and its JSON API. Photos are asked for by journal number, never by path."""

import os
from typing import Annotated

from flask import Blueprint, Response, abort, g, request
from pydantic import BaseModel, Field, ValidationError

from sorter.filing.filer import Filer
from sorter.filing.reviewing import NOT_FILED, Belief, Receipt, StepResult, file_as, take_back
from sorter.journal.journal import Journal
from sorter.review.cards import Json, cards, filed_shot
from sorter.review.jobs import USERS_ERRORS
from sorter.review.listing import Id, View, suggested_folders
from sorter.review.pictures import LARGE, SMALL, Pictures
from sorter.review.session import Session
from sorter.sorting.downloading import megabytes_to_download
from sorter.sorting.presence import Absences
from sorter.system.errors import StateError, describe
from sorter.system.signature import Signature
from sorter.text import printable

MOST_CHOSEN = 5000


class _Wanted(BaseModel):
    ids: Annotated[list[Id], Field(max_length=MOST_CHOSEN)]


class _Filing(BaseModel):
    photos: Annotated[list[tuple[Id, float, str]], Field(max_length=MOST_CHOSEN)]
    """The fields of a `Belief` for each."""
    label: str | None


class _Undoing(BaseModel):
    batch: Id
    began_at: float


class _JobOrder(BaseModel):
    may_download: bool = False
    job: int = 0
    """The one to stop, or the one whose preview is to be carried out."""


def routes(session: Session, pictures: Pictures) -> Blueprint:
    page = Blueprint("review", __name__, static_folder="static", static_url_path="")

    @page.before_request
    def open_journal() -> None:
        g.journal = Journal(session.state)  # It connects only if it is asked something.

    @page.teardown_request
    def close_journal(_: BaseException | None) -> None:
        if "journal" in g:  # Not if the guard has turned the request away.
            g.journal.close()

    def refuse(error: Exception) -> tuple[Json, int]:
        return {"error": printable(describe(error))}, 409

    for kind in USERS_ERRORS:
        page.register_error_handler(kind, refuse)

    @page.errorhandler(ValidationError)
    def explain(error: ValidationError) -> tuple[Json, int]:
        problem = error.errors()[0]
        place = ".".join(map(str, problem["loc"])) or "the request"
        return {"error": f"{place} cannot be used: {problem['msg']}"}, 400

    _add_looking(page, session, pictures)
    _add_filing(page, session)
    _add_jobs(page, session)
    return page


def _add_looking(page: Blueprint, session: Session, pictures: Pictures) -> None:
    @page.get("/")
    def index() -> Response:
        return page.send_static_file("index.html")

    @page.get("/api/pulse")
    def pulse() -> Json:
        return session.pulse(g.journal)

    @page.get("/api/listing")
    def listing() -> Json:
        return session.listing(g.journal, View.model_validate(request.args.to_dict()))

    @page.get("/api/folders")
    def folders() -> Json:
        return {"folders": suggested_folders(g.journal, request.args.get("typed", ""))}

    @page.post("/api/cards")
    def some_cards() -> Json:
        wanted = _Wanted.model_validate(request.get_json())
        return {"cards": cards(g.journal, session.presence, wanted.ids)}

    @page.post("/api/survey")
    def survey() -> Json:
        session.survey(g.journal)
        return {}

    @page.get("/picture/<int(max=4611686018427387904):number>")
    def picture(number: int) -> Response:
        photo = (filed_shot(g.journal, number) or abort(404, NOT_FILED)).photo
        if absence := Absences(g.journal.disks()).cause(photo.path, photo.origin):
            abort(404, absence)
        path, side = os.path.realpath(photo.path), LARGE if "large" in request.args else SMALL
        return Response(
            pictures.get(path, Signature.of(os.stat(path)), side), mimetype="image/jpeg"
        )


def _add_filing(page: Blueprint, session: Session) -> None:
    def told(outcome: StepResult) -> Json:
        touched = [*outcome.refused, *outcome.done][:MOST_CHOSEN]
        return {
            "done": outcome.done,
            "refused": [(shot, printable(cause)) for shot, cause in outcome.refused.items()],
            "receipt": outcome.receipt and outcome.receipt._asdict(),
            "cards": cards(g.journal, session.presence, touched),
        }

    @page.post("/api/file")
    def file() -> Json:
        filing, labels = (
            _Filing.model_validate(request.get_json()),
            session.settings.current().labels,
        )
        if filing.label is not None and filing.label not in labels:
            raise StateError(f"the config has no label {filing.label}, so nothing was moved")
        beliefs = [Belief(*fields) for fields in filing.photos]
        return told(file_as(Filer(g.journal), beliefs, filing.label, labels))

    @page.post("/api/undo")
    def undo() -> Json:
        undoing = _Undoing.model_validate(request.get_json())
        return told(take_back(Filer(g.journal), Receipt(undoing.batch, undoing.began_at)))


def _add_jobs(page: Blueprint, session: Session) -> None:
    @page.post("/api/<any(learn, index):kind>")
    def start(kind: str) -> Json:
        """A download begins only once the user has been told its size, and has agreed."""
        order, config = (
            _JobOrder.model_validate(request.get_json()),
            session.settings.current().config,
        )
        needs_words = kind == "index" or config.categories
        if needs_words and not order.may_download and (size := megabytes_to_download(config)):
            return {"megabytes": size}
        job = session.learn(config) if kind == "learn" else session.index(config)
        return {"job": job.report()}

    @page.post("/api/resort")
    def resort() -> Json:
        return {"job": session.resort(_JobOrder.model_validate(request.get_json()).job).report()}

    @page.post("/api/stop")
    def stop() -> Json:
        order, job = _JobOrder.model_validate(request.get_json()), session.jobs.latest
        if job and job.number == order.job:
            job.should_stop = True
        return {}
