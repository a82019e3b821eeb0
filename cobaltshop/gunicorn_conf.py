"""Run with `gunicorn -c python:cobaltshop.gunicorn_conf`. Options given there override these."""

import gc
import os
import socket
import struct
from typing import Any

from django.conf import settings

from cobaltshop.environment import int_setting
from cobaltshop.server_rules import DOWNLOAD_PATIENCE_S, PATIENCE_S
from cobaltshop.whole_requests import WholeRequests

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "cobaltshop.settings")

wsgi_app = "cobaltshop.wsgi:application"
bind = "127.0.0.1:8000"
workers = max(int_setting("WEB_WORKERS", 2), 1)
worker_class = "gthread"
# Only a few of these do the shop's work at once. See `whole_requests.py`.
threads = 200
# A shop that cannot start says so once, instead of once for every worker for ever.
preload_app = True
timeout = 120
graceful_timeout = 20
control_socket_disable = True
logconfig_dict = settings.LOGGING


def post_fork(server: object, worker: object) -> None:
    # Most of a request's objects die with it. At the default of 700, the collector would stop to
    # look at them dozens of times a page.
    gc.freeze()
    gc.set_threshold(20_000)


def post_worker_init(worker: Any) -> None:
    """Accepted connections inherit these timeouts, which end one that has fallen silent."""
    patience = {socket.SO_RCVTIMEO: PATIENCE_S, socket.SO_SNDTIMEO: DOWNLOAD_PATIENCE_S}
    for listener in worker.sockets:
        for option, seconds in patience.items():
            listener.setsockopt(socket.SOL_SOCKET, option, struct.pack("ll", seconds, 0))
    worker.wsgi = WholeRequests(worker.wsgi, most_uploads=max(worker.cfg.threads // 2, 1))
