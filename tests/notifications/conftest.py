from urllib.parse import urldefrag

import pytest

from builds.stages import Stage
from notifications.models import Message
from tests.support.shop import messages


@pytest.fixture
def dispatch(shop):
    """Dispatches a machine, with nothing else left in the outbox, and gives its build."""

    def run(**more):
        build = shop.build(at=Stage.READY, **more)
        Message.objects.all().delete()
        return shop.advance(build, Stage.DISPATCHED)

    return run


@pytest.fixture
def text(twilio, dispatch):
    """A dispatch text that is due, in a shop with no email."""
    dispatch()
    return messages("dispatched", channel="sms")[0]


@pytest.fixture
def email(mail, dispatch):
    """A dispatch email that is due, in a shop with no SMS."""
    dispatch()
    return messages("dispatched", channel="email")[0]


@pytest.fixture
def hook(client, twilio):
    def post(url, **fields):
        return client.post(url, fields, headers=twilio.signed(url, fields))

    return post


@pytest.fixture
def call_back(hook, twilio):
    def report(status, code="", n=0):
        taken = twilio.texts[n]
        url = urldefrag(taken["callback"]).url
        reply = hook(url, MessageSid=taken["sid"], MessageStatus=status, ErrorCode=str(code))
        assert reply.status_code == 200

    return report


@pytest.fixture
def keep_sweeping(shop):
    """Two days of sweeps, which outlast every retry."""

    def run():
        for _ in range(48):
            shop.sweep("messages")
            shop.wait(hours=1)

    return run
