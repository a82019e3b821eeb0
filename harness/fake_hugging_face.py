"""A fake of the two routes of the Hugging Face Hub that a look-up uses, on loopback.

A model's fields are those of the Hub's reply for HuggingFaceTB/SmolLM2-135M-Instruct. A file's,
and the headers of each error, are those that huggingface_hub reads.
"""

import json
import re
from http.server import BaseHTTPRequestHandler
from typing import Any

from harness.servers import FakeSite

SHA = "12fd25f77366fa6b3b4b768ec3050bf629380bac"


class FakeHub(FakeSite):
    """`fault` may be "trickle", "endless", "html", or an address to redirect every request to."""

    def __init__(self) -> None:
        super().__init__(_Api)
        self.models: dict[str, dict[str, Any]] = {}
        self.configs: dict[str, object] = {}
        self.requests: list[tuple[str, dict[str, str]]] = []
        self.fault = ""

    def publish(
        self,
        name: str,
        config: object,
        sizes: dict[str, int],
        base: str = "",
        *,
        gated: bool = False,
    ) -> None:
        files = {"README.md": 6772, **({"config.json": 861} if config else {}), **sizes}
        self.configs[name] = config
        self.models[name] = {
            "_id": "672388f6e1133cff79766318",
            "id": name,
            "modelId": name,
            "author": name.partition("/")[0],
            "sha": SHA,
            "private": False,
            "disabled": False,
            "gated": "manual" if gated else False,
            "pipeline_tag": "text-generation",
            "tags": ["text-generation", *[f"base_model:quantized:{base}"] * bool(base)],
            "cardData": {"license": "apache-2.0", **({"base_model": [base]} if base else {})},
            "createdAt": "2024-10-31T13:41:10.000Z",
            "lastModified": "2025-09-22T20:43:15.000Z",
            "siblings": [{"rfilename": n, "blobId": SHA, "size": s} for n, s in files.items()],
        }


class _Api(BaseHTTPRequestHandler):
    fake: FakeHub

    def log_message(self, *args: Any) -> None:
        """The tests read `requests` instead."""

    def do_GET(self) -> None:
        self.fake.requests.append((self.path, dict(self.headers)))
        if self.fake.fault:
            return self._misbehave(self.fake.fault)
        found = re.match(r"/(api/models/|api/resolve-cache/models/)?([^/]+/[^/?]+)", self.path)
        route, name = found.groups() if found else (None, "")
        model = self.fake.models.get(name)
        if model is None:
            # The Hub does not tell a stranger whether a private repository exists.
            why = "Invalid username or password."
            return self._send(401, {"error": why}, {"X-Error-Message": why})
        if route == "api/models/":
            return self._send(200, model)
        if model["gated"]:
            return self._send(401, {}, {"X-Error-Code": "GatedRepo"})
        if not (self.fake.configs[name] and self.path.endswith("/config.json")):
            return self._send(404, {}, {"X-Error-Code": "EntryNotFound"})
        if route is None:
            cached = f"/api/resolve-cache/models/{name}/{SHA}/config.json"
            return self._send(307, {}, {"Location": cached})
        return self._send(200, self.fake.configs[name])

    def _send(self, status: int, body: object, headers: dict[str, str] | None = None) -> None:
        content = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(status)
        for name, value in {"Content-Length": str(len(content)), **(headers or {})}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)

    def _misbehave(self, fault: str) -> None:
        if fault == "html":
            return self._send(200, b"<html>Sign in to this network</html>")
        if fault.startswith("http"):
            return self._send(302, {}, {"Location": fault})
        self.send_response(200)
        self.end_headers()
        try:
            while not self.fake.closing.wait(0.05 * (fault == "trickle")):
                self.wfile.write(b" " if fault == "trickle" else b" " * 65_536)
        except OSError:
            self.close_connection = True
        return None
