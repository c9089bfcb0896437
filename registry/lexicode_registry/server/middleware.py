"""What every request passes through: the limits on the way in; headers, the log and the metrics on the way out."""

import secrets
import time

from fastapi import Request
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from lexicode_registry.server import problems, telemetry
from lexicode_registry.service.limits import RateLimit, check_body_size

_HEADERS = [
    (b"content-security-policy", b"default-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"),
    (b"x-content-type-options", b"nosniff"),
    (b"referrer-policy", b"same-origin"),
]
_CLIENT_LEFT = 499


class RequestMiddleware:
    def __init__(self, app: ASGIApp, requests_a_minute: int) -> None:
        self._app = app
        self._requests = RateLimit(requests_a_minute, "requests an address")

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        started, request_id, status = time.perf_counter(), secrets.token_hex(8), _CLIENT_LEFT
        request = Request(scope, receive)
        client = request.client.host if request.client else ""

        async def sending(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                message["headers"] = [*message["headers"], *_HEADERS, (b"x-request-id", request_id.encode())]
            await send(message)

        try:
            self._requests.count(client)
            await self._app(scope, receive if scope["method"] == "GET" else await _bounded(request), sending)
        except ClientDisconnect:
            pass
        except Exception as error:
            if status != _CLIENT_LEFT:
                raise
            await problems.answer(request, error)(scope, receive, sending)
        finally:
            route, seconds = getattr(scope.get("route"), "path", "other"), time.perf_counter() - started
            fields = {"id": request_id, "path": scope["path"], "client": client, "account": scope.get("account")}
            telemetry.observe(scope["method"], route, status, seconds, scope.get("fault"), **fields)


async def _bounded(request: Request) -> Receive:
    """Read the body, whether or not its length is declared, and give it out again.

    Starlette's own limit would answer in plain text, not with a problem.
    """
    check_body_size(int(request.headers.get("content-length", 0)))
    body = bytearray()
    async for block in request.stream():
        body += block
        check_body_size(len(body))
    unread: list[Message] = [{"type": "http.request", "body": bytes(body)}]

    async def replay() -> Message:
        return unread.pop() if unread else await request.receive()

    return replay
