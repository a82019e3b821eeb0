"""schemathesis against the shop's own schema, on a live server with the demo's data."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from django.core.management import call_command

from builds.models import Build
from cobaltshop.demo.sample import build_sample_shop
from cobaltshop.workflows.shop import issue_token
from orders.models import Order
from workshop.models import Role

pytestmark = pytest.mark.slow

CHECKS = ["not_a_server_error"]
CHECKS += [f"{part}_conformance" for part in ("status_code", "content_type", "response_schema")]


def test_the_schema_is_valid_and_made_without_a_warning(tmp_path):
    call_command("spectacular", "--validate", "--fail-on-warn", file=tmp_path / "schema.yaml")
    assert "/api/v1/builds/{id}/dispatch/" in (tmp_path / "schema.yaml").read_text()


@pytest.mark.early
@pytest.mark.postgres
@pytest.mark.django_db(transaction=True)
def test_no_request_gives_a_500_or_a_reply_that_breaks_the_schema(shop, live_server, tmp_path):
    build_sample_shop(shop.act.now)
    # Real ids, so that requests get past the look-up and into the workflows.
    (tmp_path / "schemathesis.toml").write_text(
        f"[parameters]\nreference = '{Order.objects.last()}'\nid = {Build.objects.open()[0].pk}\n"
    )
    command = [
        Path(sys.executable).with_name("schemathesis"),
        "run",
        f"{live_server.url}/api/v1/schema/",
    ]
    command += ["--header", f"Authorization: Bearer {issue_token('fuzz', Role.OWNER, shop.act)}"]
    command += ["--checks", ",".join(CHECKS), "--phases=examples,fuzzing", "--seed=1", "--no-color"]
    command += ["--max-examples", os.environ.get("FUZZ_EXAMPLES", "12")]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-6000:] + done.stderr
