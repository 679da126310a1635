"""The page and its JSON API. Photos are asked for by journal number, never by path."""

import contextlib
import os
import threading
from typing import Any

from flask import Blueprint, Response, abort, g, request

from sorter.config import Config, ConfigError
from sorter.filing.corrections import notice_drags, relabel
from sorter.filing.filer import Filer
from sorter.filing.undo import undo
from sorter.imaging import UnreadableError
from sorter.journal.journal import Journal
from sorter.journal.plans import Purpose, Undoable
from sorter.journal.records import FiledShot
from sorter.model.errors import ModelError
from sorter.review import queries
from sorter.review.pictures import LARGE, SMALL, Pictures
from sorter.sorting.learning import learn_corrections
from sorter.system.errors import StateError, describe
from sorter.system.signature import signature_of
from sorter.text import printable

Json = dict[str, Any]
_ID = "<int(max=4611686018427387904):number>"


def routes(config: Config, labels: list[str], pictures: Pictures) -> Blueprint:
    page = Blueprint("review", __name__, static_folder="static", static_url_path="")
    learning = threading.Lock()

    def journal() -> Journal:
        found: Journal = g.setdefault("journal", Journal(config.state))
        return found

    def filed(number: int) -> FiledShot:
        return queries.filed_shot(journal(), number) or abort(404)

    @page.teardown_request
    def close(_: BaseException | None) -> None:
        journal().close()

    def refuse(error: Exception) -> tuple[Json, int]:
        return {"error": printable(describe(error))}, 409

    for kind in (OSError, StateError, ModelError, ConfigError, UnreadableError):
        page.register_error_handler(kind, refuse)

    @page.get("/")
    def index() -> Response:
        return page.send_static_file("index.html")

    @page.get("/api/summary")
    def summary() -> Json:
        incoming = [printable(folder) for folder in config.incoming]
        facts = {"labels": labels, "threshold": config.threshold, "incoming": incoming}
        return facts | queries.summary(journal())

    @page.get("/api/photos")
    def photos() -> Json:
        def number(name: str, default: float) -> float:
            return request.args.get(name, default, type=float)

        after = number("certainty", -1), number("id", 0)
        label = request.args.get("label", "")
        return queries.page(journal(), label, number("since", 0), number("until", 1e18), after)

    @page.get(f"/picture/{_ID}")
    def picture(number: int) -> Response:
        path = os.path.realpath(filed(number).photo.path)
        side = LARGE if "large" in request.args else SMALL
        data = pictures.get(path, signature_of(path) or abort(404), side)
        return Response(data, mimetype="image/jpeg")

    @page.post(f"/api/photos/{_ID}/move")
    def move(number: int) -> Json:
        body = request.get_json()
        if not isinstance(body, dict) or body.get("label") not in labels:
            abort(400)
        batch = relabel(Filer(journal()), filed(number).id, body["label"], labels)
        return {"batch": batch, "photo": queries.card(filed(number))}

    @page.post(f"/api/photos/{_ID}/undo")
    def take_back(number: int) -> Json:
        """Undo the photo's latest correction."""
        history = journal().moves.history(number)
        corrections = [move for move in history if move.purpose is Purpose.CORRECT] or abort(404)
        for move in undo(Filer(journal()), [Undoable(number, corrections[-1].id, unsorts=False)]):
            if move.error:
                raise StateError(f"{move.failed_at} stays: {describe(move.error)}")
        return {"photo": queries.card(filed(number))}

    @page.post("/api/refresh")
    def refresh() -> Json:
        """Slow on a large archive, so the page asks only once it has drawn its first screen."""
        dragged = 0
        with contextlib.suppress(StateError):
            dragged = notice_drags(Filer(journal()), labels)
        return {"dragged": dragged}

    @page.post("/api/learn")
    def learn_now() -> Json:
        with learning:
            return {"message": str(learn_corrections(config, journal())[0])}

    return page
