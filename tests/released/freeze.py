"""Writes this release's folder here: a backup of the demo shop, its facts and the schema."""

import json
import os
import tomllib
from pathlib import Path

os.environ["DJANGO_SETTINGS_MODULE"] = "cobaltshop.demo.settings"

import django

django.setup()

from django.apps import apps  # noqa: E402
from django.core.management import call_command  # noqa: E402
from django.utils import timezone  # noqa: E402
from rest_framework.test import APIClient  # noqa: E402

from cobaltshop.demo.sample import build_sample_shop  # noqa: E402
from cobaltshop.workflows.shop import issue_token  # noqa: E402
from workshop.acts import Act  # noqa: E402
from workshop.models import Role  # noqa: E402

HERE = Path(__file__).parent
APPS = ("orders", "sizing", "stock", "notifications", "builds", "shipping", "returns", "billing")


def freeze(folder):
    folder.mkdir()
    call_command("migrate", verbosity=0)
    sample = build_sample_shop(now := timezone.now().replace(microsecond=0))
    token = issue_token("till", Role.OWNER, Act("owner", now))
    api = APIClient(headers={"Authorization": f"Bearer {token}", "Host": "127.0.0.1"})
    models = (model for app in APPS for model in apps.get_app_config(app).get_models())
    facts = {
        "taken_at": now.isoformat(),
        "login": {"username": "owner", "password": sample.password},
        "token": token,
        "rows": {model._meta.label: model.objects.count() for model in models},
        "orders": api.get("/api/v1/orders/").json()["results"],
    }
    (folder / "facts.json").write_text(json.dumps(facts, indent=1) + "\n", encoding="utf-8")
    call_command("backup", folder / "shop.backup")
    call_command("spectacular", format="openapi-json", file=folder / "openapi.json")


if __name__ == "__main__":
    project = tomllib.loads((HERE.parents[1] / "pyproject.toml").read_text(encoding="utf-8"))
    freeze(HERE / project["project"]["version"].rpartition(".")[0])
