"""The routes of the server."""

from __future__ import annotations

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from importlib.metadata import version
from pathlib import Path
from typing import Any

from fastapi import FastAPI, Request, WebSocket
from fastapi.responses import FileResponse, JSONResponse, Response
from fastapi.staticfiles import StaticFiles

from facialscd.api import SAMPLE
from facialscd.casework.report import TEMPLATES
from facialscd.errors import FacialSCDError
from facialscd.inference.batch import worker_count
from facialscd.inference.bundle import Bundle
from facialscd.web import answers, slider
from facialscd.web.forms import form_schema, read_uploads
from facialscd.web.guard import Guard

_STATIC = Path(__file__).parent / "static"
_FAILURES: dict[int | str, dict[str, Any]] = {
    403: {"description": "The Host or Origin header is not this machine's"},
    413: {"description": "The upload is over 200 MB"},
    answers.UNUSABLE: {"description": "A file or value cannot be used; `error` says why"},
}


def create_app(bundle: Bundle) -> FastAPI:
    """The page at `/`, the API under `/api`, and its description at `/openapi.json`."""
    # FastAPI's own documentation pages would load their scripts from the internet.
    app = FastAPI(
        title="facialscd",
        version=version("facialscd"),
        docs_url=None,
        redoc_url=None,
        telemetry={"auto_configure": False, "tracing": False, "metrics": False, "logs": False},
    )
    app.add_middleware(Guard)
    pool = ThreadPoolExecutor(worker_count())  # Waiting uploads stay out of memory.

    def post(
        path: str, answer: Callable[..., Response], count: int | None, media: str, **fields: str
    ) -> None:
        async def endpoint(request: Request) -> Response:
            async with request.form() as form:
                values = {name: str(form.get(name, "")) for name in fields}
                return await asyncio.wrap_future(
                    pool.submit(
                        lambda: answer(bundle, *read_uploads(form, count, fields), **values)
                    )
                )

        app.post(
            path,
            name=answer.__name__,
            description=answer.__doc__,
            response_class=Response,
            responses={200: {"content": {media: {}}}, **_FAILURES},
            openapi_extra=form_schema(count, fields),
            include_in_schema=path.startswith("/api"),
        )(endpoint)

    def file(path: str, source: Path) -> None:
        app.get(path, include_in_schema=False)(lambda: FileResponse(source))

    @app.websocket("/page/perspective")
    async def perspective(socket: WebSocket) -> None:
        await slider.redraw(socket, bundle, pool)

    @app.exception_handler(FacialSCDError)
    def explain(_: Request, error: FacialSCDError) -> Response:
        return JSONResponse({"error": str(error)}, answers.UNUSABLE)

    post("/api/estimate", answers.estimate, 1, "application/json")
    post("/api/compare", answers.compare, 2, "application/json")
    distances = {"to_cm": "the new range (required)", "from_cm": "replaces the estimated range"}
    post("/api/correct", answers.correct, 1, "image/png", **distances)
    post("/api/table", answers.table, None, "text/csv")
    post("/api/report", answers.report, None, "text/html")
    post("/api/case", answers.case, None, "application/zip")
    post("/page/result", answers.page_result, 1, "application/json")
    post("/page/comparison", answers.page_comparison, 2, "application/json")
    file("/", _STATIC / "index.html")
    file("/parts.css", TEMPLATES / "parts.css")
    file("/sample.jpg", SAMPLE)
    app.mount("/static", StaticFiles(directory=_STATIC))
    return app
