"""Turning requests away before their bodies are read."""

from __future__ import annotations

import re

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

MAX_UPLOAD_BYTES = 200_000_000
_LOOPBACK = re.compile(r"(127\.0\.0\.1|localhost|\[::1\])(:\d+)?", re.IGNORECASE)
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; img-src 'self' data: blob:; base-uri 'none'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


class Guard:
    """Admits only this machine's own page and clients, and only uploads within the limit."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        refusal = None if scope["type"] == "lifespan" else _refusal(Headers(scope=scope))
        if refusal is None:
            await self.app(scope, receive, send_with_headers)
        elif scope["type"] == "websocket":
            await send({"type": "websocket.close", "code": 1008})
        else:
            response = JSONResponse({"error": refusal[1]}, refusal[0], {"Connection": "close"})
            await response(scope, receive, send_with_headers)


def _refusal(headers: Headers) -> tuple[int, str] | None:
    host = headers.get("host", "")
    if not _LOOPBACK.fullmatch(host):
        return 403, "This server answers only as 127.0.0.1 or localhost."
    if headers.get("origin", f"http://{host}") != f"http://{host}":
        return 403, "This server answers only its own page."
    if "transfer-encoding" in headers:
        return 411, "An upload must state its length."
    if int(headers.get("content-length", 0)) > MAX_UPLOAD_BYTES:
        return 413, f"The upload is over the limit of {MAX_UPLOAD_BYTES // 10**6} MB."
    return None
