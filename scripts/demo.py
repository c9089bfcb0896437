"""`make demo`: from a registry on Postgres to tokens made offline, by the commands that a user would type."""

import os
import shlex
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx

SAMPLES = (
    "The bus waits; Busses went by.",
    "Học sinh giỏi tiếng Việt",
    "ශ්\u200dරී ලංකාවේ ළමයි පොත් කියවති.",
    "if (this.isLoading) { cancellationToken.cancel(); }",
)
START_SECONDS = 600


def say(text: str) -> None:
    print(f"\n{text}", flush=True)


def run(project: Path, *command: str) -> None:
    say(f"$ {shlex.join(command)}")
    subprocess.run(command, cwd=project, check=True)


@contextmanager
def registry(project: Path) -> Iterator[str]:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    url, log = f"http://127.0.0.1:{port}", project / "registry.log"
    command = ["lexicode-registry", "serve", "--port", str(port), "--data-dir", "registry"]
    say(f"$ {shlex.join(command)} &\nStarting a private Postgres and loading the releases, in a minute or two.")
    with log.open("wb") as output, subprocess.Popen(command, cwd=project, stdout=output, stderr=output) as server:
        try:
            deadline = time.monotonic() + START_SECONDS
            while not answers(url):
                if server.poll() is not None or time.monotonic() > deadline:
                    sys.exit(log.read_text().strip() or "error: the registry did not start")
                time.sleep(0.5)
            yield url
        finally:
            server.terminate()
    say("The registry is stopped. All that follows is offline.")


def answers(url: str) -> bool:
    with suppress(httpx.TransportError):
        return httpx.get(f"{url}/v1/releases/latest", trust_env=False).is_success
    return False


def round_trip(project: Path, text: str) -> None:
    say(f"$ lexicode encode --text {shlex.quote(text)} | lexicode decode")
    tokens = subprocess.check_output(["lexicode", "encode", "--text", text], cwd=project)
    decoded = subprocess.check_output(["lexicode", "decode"], cwd=project, input=tokens).decode()
    print(decoded, flush=True)
    if decoded != text:
        sys.exit("error: that is not the text that was encoded")


def main() -> None:
    with tempfile.TemporaryDirectory(prefix="lexicode-demo-") as folder:
        project = Path(folder)
        os.environ.pop("DATABASE_URL", None)
        os.environ.update(LEXICODE_CACHE=str(project / "cache"), no_proxy="127.0.0.1")
        with registry(project) as url:
            run(project, "lexicode", "pin", "latest", "--registry", url)
        # Pinning compiled a table to learn its digest. Without it, the next step shows that the lock is enough.
        for table in (project / "cache").rglob("*.lxc"):
            table.unlink()
        run(project, "lexicode", "compile", "-o", "table.lxc")
        run(project, "lexicode", "verify")
        for text in SAMPLES:
            run(project, "lexicode", "explain", text)
            round_trip(project, text)


if __name__ == "__main__":
    try:
        main()
    except subprocess.CalledProcessError as error:
        sys.exit(error.returncode)
