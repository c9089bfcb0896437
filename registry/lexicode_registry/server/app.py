"""The ASGI application: the API, the web site and the operator's routes."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

from anyio.to_thread import current_default_thread_limiter
from fastapi import FastAPI
from fastapi.staticfiles import StaticFiles

from lexicode_registry import web
from lexicode_registry.api import catalogue, proposals, releases
from lexicode_registry.server import problems, telemetry
from lexicode_registry.server.middleware import RequestMiddleware
from lexicode_registry.service import Service
from lexicode_registry.service.limits import REQUESTS_A_MINUTE, WRITES_A_MINUTE
from lexicode_registry.store.database import Registry
from lexicode_registry.web import (
    api_reference,
    audit_log,
    browsing,
    drafting,
    editing,
    languages,
    playground,
    proposing,
    releasing,
    reviewing,
    sessions,
    unit_page,
    uploading,
)

# Fewer than the pool has connections, since single look-ups keep one and a cut takes three.
_THREADS = 16
_PAGES = (
    *(browsing, unit_page, languages, playground, api_reference),
    *(sessions, editing, drafting, proposing, uploading, reviewing, releasing, audit_log),
)
_DESCRIPTION = (
    "Reading is open; writing needs a bearer token. Lists are `{items, next}`, and errors are RFC 9457 problems. "
    "Without `release`, a route reads the draft: the catalogue as it is now."
)


class _Application(FastAPI):
    def openapi(self) -> dict[str, Any]:
        """FastAPI would file the model of an error under application/json."""
        document = super().openapi()
        for path in document["paths"].values():
            for operation in path.values():
                content = operation["responses"].get("4XX", {}).get("content", {})
                if "application/json" in content:
                    content[problems.MEDIA_TYPE] = content.pop("application/json")
        return document


def create_app(
    registry: Registry, *, requests_a_minute: int = REQUESTS_A_MINUTE, writes_a_minute: int = WRITES_A_MINUTE
) -> FastAPI:
    service = Service(registry, writes_a_minute)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        current_default_thread_limiter().total_tokens = _THREADS
        yield
        service.close()

    # FastAPI's own documentation pages load scripts from other hosts.
    app = _Application(
        title="Lexicode registry",
        version="1",
        description=_DESCRIPTION,
        docs_url=None,
        redoc_url=None,
        lifespan=lifespan,
    )
    app.state.service = service
    app.add_middleware(RequestMiddleware, requests_a_minute=requests_a_minute)
    for expected in problems.EXPECTED:
        app.add_exception_handler(expected, problems.answer)
    for api in (catalogue, releases, proposals):
        app.include_router(api.router, responses={"4XX": {"model": problems.ProblemView, "description": "A problem"}})
    app.include_router(telemetry.router)
    for pages in _PAGES:
        app.include_router(pages.router, include_in_schema=False)
    app.mount("/static", StaticFiles(directory=Path(web.__file__).with_name("static")))
    return app
