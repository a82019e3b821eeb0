"""The shop as pip installs it, on the dependencies that are here already."""

import subprocess
import sys
import sysconfig

import pytest
import requests

from harness.processes import ROOT, Deployment
from tests.support.needs import program

pytestmark = pytest.mark.slow


def pip(command, *args):
    offline = ["--quiet", "--no-deps", "--no-index", "--no-build-isolation", "--no-cache-dir"]
    subprocess.run([sys.executable, "-m", "pip", command, *offline, *args], check=True)


def wheel(folder):
    pip("wheel", "--wheel-dir", folder, ROOT)
    return next(folder.glob("*.whl"))


def repository(folder):
    program("git")
    if not (ROOT / ".git").exists():
        pytest.skip("this copy is not a git clone")
    return f"git+{ROOT.as_uri()}"


@pytest.mark.parametrize("source", [wheel, repository])
def test_an_installed_shop_serves_from_another_folder(tmp_path, source):
    installed = tmp_path / "installed"
    pip("install", "--target", installed, source(tmp_path))
    path = f"{installed}:{sysconfig.get_path('purelib')}"
    with Deployment(tmp_path / "elsewhere", {"PYTHONPATH": path}) as shop:
        # With -S, the clone's editable install cannot make up for a file that was left out.
        shop.program = [sys.executable, "-S", str(installed / "bin/cobaltshop")]
        shop.serve()
        for page, words in {
            "/": "/static/shop/site.css",
            "/sizing/": "<form",
            "/admin/login/": "password",
            "/api/v1/docs/": "swagger",
            "/static/shop/site.css": "body",
            "/static/shop/shell.css": "{",
        }.items():
            reply = requests.get(shop.url + page, timeout=30)
            assert (page, reply.status_code, words in reply.text) == (page, 200, True)
