"""Builds the app, and serves it on the loopback address."""

import asyncio
import gc
import secrets
import socket
from collections.abc import Awaitable, Callable
from contextlib import suppress
from datetime import date
from pathlib import Path

import uvicorn
from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles

from pri_engine.desk.editor import Unconfirmed
from pri_engine.desk.jobs import explained
from pri_engine.desk.trying import compare_laws
from pri_engine.desk.web import (
    access_pages,
    batch_pages,
    editor_pages,
    intake_pages,
    reply_pages,
    request_pages,
    review_pages,
)
from pri_engine.desk.web.drawing import Desk, templates
from pri_engine.desk.web.gate import Gate
from pri_engine.errors import InputError
from pri_engine.request.register.drafts import Missing
from pri_engine.request.register.files import Conflict

HOST = "127.0.0.1"
_PAGES = (
    intake_pages,
    request_pages,
    review_pages,
    batch_pages,
    access_pages,
    reply_pages,
    editor_pages,
)


def make_app(desk: Desk, port: int, secret: str) -> FastAPI:
    app, gate = FastAPI(openapi_url=None), Gate(port, secret)
    app.state.desk = desk
    for pages in _PAGES:
        app.include_router(pages.router)
    app.mount("/static", StaticFiles(directory=Path(__file__).parent / "static"))

    @app.get("/conversation.css")
    def conversation_style() -> Response:
        return Response(templates.get_template("conversation.css").render(), media_type="text/css")

    @app.middleware("http")
    async def guard(request: Request, route: Callable[[Request], Awaitable[Response]]) -> Response:
        try:
            response = gate.refusal(request) or await route(request)
        except Exception as error:  # the server would log its message, which may quote a record
            response = _failure(request, error)
        return gate.sealed(request, response)

    app.add_exception_handler(RequestValidationError, _failure)
    app.add_exception_handler(404, lambda *_: desk.page("error", 404, message="No such page."))
    return app


def serve(desk: Desk, port: int, on_ready: Callable[[str], None]) -> None:
    """Runs until it is interrupted. `on_ready` is given the link."""
    try:
        listener = socket.create_server((HOST, port))
    except OSError as error:
        cause = str(error.strerror).partition(" (")[0]
        raise InputError(f"port {port}: {cause}; choose another, or --port 0") from None
    with listener:
        port, secret = listener.getsockname()[1], secrets.token_urlsafe(32)
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # or each answer waits 40 ms
        warm(desk)
        gc.freeze()  # a full collection over the detector's tables would stall a page
        app = make_app(desk, port, secret)
        config = uvicorn.Config(app, access_log=False, log_level="error", proxy_headers=False)
        on_ready(f"http://{HOST}:{port}/?secret={secret}")
        try:
            with suppress(KeyboardInterrupt):
                asyncio.run(uvicorn.Server(config).serve([listener]))
        finally:
            desk.jobs.stop()


def warm(desk: Desk) -> None:
    """Reads every request and loads the detector, so that the first page is as quick as any."""
    with suppress(InputError):  # the page will say what it is
        desk.register().rows(date.today())
    compare_laws("Ann Lee, 12 Elm Street, ann@example.org, +1 202 555 0100")
    for name in templates.list_templates(["html"]):
        templates.get_template(name)


def _failure(request: Request, error: Exception) -> Response:
    desk: Desk = request.app.state.desk
    status, details = 400 if isinstance(error, InputError) else 500, dict[str, object]()
    message = desk.short(explained(error))
    if isinstance(error, RequestValidationError):
        details = {"part": str(error.errors()[0]["loc"][-1])}
        status, message = 400, f"Check the field “{details['part']}”: it is empty or not valid."
    elif isinstance(error, Conflict):
        status, details = 409, {"difference": error.difference}
        if error.difference:
            details["retry"] = {"label": "Replace the file with my text", "version": error.version}
    elif isinstance(error, Unconfirmed):
        status, details = 409, {"retry": {"label": "Save anyway", "confirmed": error.version}}
    elif isinstance(error, Missing):
        details = {"part": error.part}
    if request.method == "GET":
        return desk.page("error", status, message=message)
    return JSONResponse({"error": message, **details}, status)
