"""`facialscd serve`."""

from __future__ import annotations

import argparse
import socket
from typing import Any

from facialscd.cli import options
from facialscd.errors import InputError


def add_parser(commands: Any) -> None:
    about = "open the examiner's page and the HTTP API, on this machine only"
    parser = commands.add_parser("serve", help=about, description=about)
    parser.add_argument("--port", type=int, default=8000, metavar="N", help="0 takes any free one")
    options.add_model_option(parser)
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> int:
    import uvicorn

    from facialscd.web.app import create_app
    from facialscd.web.guard import MAX_UPLOAD_BYTES

    app = create_app(options.load_bundle(args))
    try:
        listener = socket.create_server(("127.0.0.1", args.port))
    except (OSError, OverflowError) as error:
        raise InputError(f"Cannot use port {args.port} ({error}); give another --port.") from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    print(f"Open http://127.0.0.1:{listener.getsockname()[1]}/ (Ctrl+C stops it)", flush=True)
    config = uvicorn.Config(
        app, log_level="warning", ws_max_size=MAX_UPLOAD_BYTES, ws_per_message_deflate=False
    )
    uvicorn.Server(config).run([listener])
    return 0
