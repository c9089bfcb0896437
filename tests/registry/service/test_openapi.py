"""Generated requests, valid and not, against every operation of the OpenAPI document."""

import os
import subprocess
import sys

from tests.registry.service.samples import PLURAL, word

EXAMPLES = os.environ.get("SCHEMATHESIS_EXAMPLES", "8")


def test_schemathesis_finds_no_server_error_and_no_undeclared_answer(site, tmp_path):
    site.change(PLURAL)
    site.propose(word("blorp"))
    command = [
        *(sys.executable, "-m", "schemathesis.cli", "run", f"{site.url}/openapi.json", "--seed=1"),
        *("--checks=not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance",),
        *("--phases=examples,fuzzing", f"--max-examples={EXAMPLES}", "--suppress-health-check=all"),
        *("--header", f"Authorization: Bearer {site.tokens['admin']}", "--request-timeout=120"),
    ]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    print(done.stdout)
    assert done.returncode == 0, done.stderr
