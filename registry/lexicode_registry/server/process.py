"""Listening on a port, with one worker or several."""

import os
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from tempfile import TemporaryDirectory

import uvicorn
from fastapi import FastAPI
from uvicorn.supervisors import Multiprocess

from lexicode.errors import LexicodeError, RegistryError
from lexicode_registry.server.app import create_app
from lexicode_registry.server.problems import OUTAGES
from lexicode_registry.server.telemetry import METRICS_FOLDER, logging_settings
from lexicode_registry.service import Service
from lexicode_registry.store.database import Registry

_SHUTDOWN_SECONDS = 10
# A worker that is silent for this long is replaced. On a busy machine it may take many seconds just to start.
_SILENCE_SECONDS = 60


@dataclass
class Worker:
    """Makes the application. It is pickled for each worker process, where it opens a pool of its own."""

    url: str
    requests_a_minute: int
    writes_a_minute: int
    registry: Registry | None = None

    def __call__(self) -> FastAPI:
        limits = {"requests_a_minute": self.requests_a_minute, "writes_a_minute": self.writes_a_minute}
        app = create_app(self.registry or Registry(self.url), **limits)
        threading.Thread(target=_count_ahead, args=(app.state.service,), daemon=True).start()
        return app


def _count_ahead(service: Service) -> None:
    # If the database is away or the server stops meanwhile, the first visitor counts instead.
    with suppress(LexicodeError, *OUTAGES):
        service.count_ahead()


class Listener:
    """The port is taken at once, so that a clash shows before the seed is loaded, and answers from `open` on."""

    def __init__(self, host: str, port: int) -> None:
        self._host, self._port = host, port
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        self.socket = socket.socket(family, socket.SOCK_STREAM, socket.IPPROTO_TCP)
        self.socket.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        with self._taking():
            self.socket.bind((host, port))

    def open(self) -> str:
        with self._taking():
            self.socket.listen(2048)
        host = f"[{self._host}]" if ":" in self._host else self._host
        return f"http://{host}:{self.socket.getsockname()[1]}"

    @contextmanager
    def _taking(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise RegistryError(
                f"cannot listen on {self._host} port {self._port}: {error.strerror}; "
                "stop what uses it, or choose another --port or --host"
            ) from error


def run(listener: Listener, worker: Worker, workers: int, log_level: str) -> None:
    """Serve until a signal says to stop."""
    config = uvicorn.Config(
        worker,
        factory=True,
        workers=workers,
        ws="none",
        access_log=False,
        server_header=False,
        log_config=logging_settings(log_level),
        timeout_worker_healthcheck=_SILENCE_SECONDS,
        timeout_graceful_shutdown=_SHUTDOWN_SECONDS,
    )
    if workers == 1:
        uvicorn.Server(config).run([listener.socket])
        return
    with TemporaryDirectory(prefix="lexicode-metrics-") as folder:
        os.environ[METRICS_FOLDER] = folder
        Multiprocess(config, sockets=[listener.socket]).run()
