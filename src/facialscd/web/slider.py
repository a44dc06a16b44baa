"""The page's distance sliders. A face stays in memory only while its socket is open."""

from __future__ import annotations

import asyncio
from concurrent.futures import Executor
from contextlib import suppress

from starlette.websockets import WebSocket, WebSocketDisconnect

from facialscd.casework.report import jpeg_bytes
from facialscd.correction.photograph import Preview, chosen_face
from facialscd.errors import FacialSCDError
from facialscd.inference.batch import memory_guard
from facialscd.inference.bundle import Bundle
from facialscd.web.forms import Upload


async def redraw(socket: WebSocket, bundle: Bundle, pool: Executor) -> None:
    """Receive the inputs and the file, then answer each `[source_cm, target_cm]` with a JPEG.

    An empty list asks for the face as photographed. Text in reply says why there is no picture.
    """
    work = asyncio.get_running_loop().run_in_executor
    await socket.accept()
    with suppress(WebSocketDisconnect):
        try:
            known = await socket.receive_text()
            preview = await work(pool, _prepare, bundle, await socket.receive_bytes(), known)
            while True:
                await socket.send_bytes(
                    await work(pool, _draw, preview, await socket.receive_json())
                )
        except FacialSCDError as error:
            await socket.send_text(str(error))
            await socket.close()


def _prepare(bundle: Bundle, data: bytes, known: str) -> Preview:
    upload = Upload.from_bytes(data, known)
    picture = upload.picture()
    with memory_guard(picture):
        return Preview.of(picture, chosen_face(picture, upload.inputs, bundle)[0])


def _draw(preview: Preview, distances_cm: list[float]) -> bytes:
    if not distances_cm:
        return jpeg_bytes(preview.image)
    source_cm, target_cm = distances_cm
    return jpeg_bytes(preview.render(target_cm, source_cm))
