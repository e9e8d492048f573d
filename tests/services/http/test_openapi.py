"""Schemathesis makes requests from the API's own OpenAPI document, sound ones and broken ones."""

import subprocess
import sys

from tests.web import BOARD

CONFIGURATION = """
[[operations]]
exclude-method = "DELETE"
parameters = {{ "path.id" = "{job}" }}
"""


def test_schemathesis_finds_no_server_error_and_no_answer_that_breaks_the_schema(api, tmp_path):
    job = api.finish(content=f"{BOARD}\n1 1 2 0").removeprefix("/jobs/")
    (tmp_path / "schemathesis.toml").write_text(CONFIGURATION.format(job=job))
    ran = subprocess.run(
        [
            *(sys.executable, "-m", "schemathesis.cli", "run", f"{api.url}/openapi.json"),
            "--checks=not_a_server_error,status_code_conformance",
            "--checks=content_type_conformance,response_schema_conformance",
            *("--phases=examples,coverage,fuzzing", "--max-examples=25", "--seed=1"),
            *("--request-timeout=120", "--suppress-health-check=all", "--no-color"),
        ],
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )
    assert ran.returncode == 0, ran.stdout + ran.stderr
    assert "Traceback" not in api.process.output()
