"""What an operator sees: JSON logs on standard error, Prometheus metrics, health and readiness."""

import json
import logging
import os
from datetime import UTC, datetime
from typing import Any

import prometheus_client as prometheus
from fastapi import APIRouter, Response
from prometheus_client.multiprocess import MultiProcessCollector

from lexicode_registry import releases
from lexicode_registry.service import Shared
from lexicode_registry.store.database import is_root

# Set for several workers, which then keep their metrics in this folder.
METRICS_FOLDER = "PROMETHEUS_MULTIPROC_DIR"

_BUCKETS = (0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.25, 1, 5, 30)
_REQUESTS = prometheus.Counter("lexicode_requests", "Requests answered", ["method", "route", "status"])
_SECONDS = prometheus.Histogram("lexicode_request_seconds", "Time to answer", ["method", "route"], buckets=_BUCKETS)
_METHODS = {"GET", "HEAD", "POST", "PUT"}
_log = logging.getLogger("lexicode.requests")

router = APIRouter(tags=["operations"])


class JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        time = datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds")
        line = {"time": time, "level": record.levelname.lower(), "message": record.getMessage()}
        if record.exc_info:
            line["error"] = self.formatException(record.exc_info)
        return json.dumps(line | getattr(record, "fields", {}))


def logging_settings(level: str) -> dict[str, Any]:
    return {
        "version": 1,
        "disable_existing_loggers": False,
        "formatters": {"json": {"()": f"{__name__}.{JsonFormatter.__name__}"}},
        "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "json"}},
        "root": {"handlers": ["stderr"], "level": "WARNING"},
        "loggers": {"lexicode": {"level": level.upper()}},
    }


def observe(method: str, route: str, status: int, seconds: float, fault: Exception | None, **fields: object) -> None:
    # Labels come from short fixed lists, so that callers cannot make the metrics grow.
    method = method if method in _METHODS else "OTHER"
    _REQUESTS.labels(method, route, status).inc()
    _SECONDS.labels(method, route).observe(seconds)
    fields |= {"method": method, "route": route, "status": status, "ms": round(1000 * seconds, 1)}
    _log.log(logging.ERROR if fault else logging.INFO, "request", exc_info=fault, extra={"fields": fields})


@router.get("/healthz", summary="Whether the process is alive")
async def health() -> dict[str, str]:
    return {"status": "ok"}


@router.get("/readyz", summary="Whether the database answers")
def readiness(service: Shared) -> dict[str, str | None]:
    with service.reading() as connection:
        newest = next((release.version for release in releases.published(connection)), None)
        return {"status": "ok", "role": "root" if is_root(connection) else "mirror", "release": newest}


@router.get("/metrics", summary="Prometheus metrics, summed over the workers", response_class=Response)
def metrics() -> Response:
    collected = prometheus.REGISTRY
    if METRICS_FOLDER in os.environ:
        collected = prometheus.CollectorRegistry()
        MultiProcessCollector(collected)  # type: ignore[no-untyped-call]
    return Response(prometheus.generate_latest(collected), media_type=prometheus.CONTENT_TYPE_LATEST)
