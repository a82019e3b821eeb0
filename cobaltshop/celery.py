"""Run with `celery -A cobaltshop worker` and `celery -A cobaltshop beat`."""

import os

from celery import Celery

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "cobaltshop.settings")

app = Celery("cobaltshop")
app.config_from_object("django.conf:settings", namespace="CELERY")
app.autodiscover_tasks(["cobaltshop"])
