"""How much a caller may send, and how often."""

import threading
import time
from collections import Counter

from lexicode_registry.support.refusals import RefusalError

MAX_BODY_BYTES = 2 << 20
REQUESTS_A_MINUTE = 120_000
WRITES_A_MINUTE = 600


class RateLimit:
    """Counts for a minute, then forgets everyone, which also bounds its memory. A limit of 0 is none."""

    def __init__(self, allowed: int, what: str) -> None:
        self._allowed, self._what = allowed, what
        self._counts: Counter[str] = Counter()
        self._ends = 0.0
        self._turn = threading.Lock()

    def count(self, caller: str) -> None:
        with self._turn:
            if (now := time.monotonic()) >= self._ends:
                self._counts, self._ends = Counter(), now + 60
            self._counts[caller] += 1
            if 0 < self._allowed < self._counts[caller]:
                wait = int(self._ends - now) + 1
                message = f"the limit is {self._allowed:,} {self._what} a minute; try again in {wait} s"
                raise RefusalError(429, "rate-limited", message, headers={"Retry-After": str(wait)})


def check_body_size(size: int) -> None:
    if size > MAX_BODY_BYTES:
        raise RefusalError(413, "too-large", f"the limit is {MAX_BODY_BYTES:,} bytes a request; send it in parts")
