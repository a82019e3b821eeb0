"""A message's words, in each of the forms that it can be sent in."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from enum import IntEnum
from functools import cache
from typing import NamedTuple

from django.template import Engine, Origin
from django.template.loader import render_to_string
from django.template.loaders import filesystem

from notifications import gsm

_TAG_OR_COMMENT = re.compile(r"{%.*?%}|{#.*?#}")


class Link(NamedTuple):
    label: str
    url: str


class Brevity(IntEnum):
    """What a text leaves out, one step at a time, until it fits."""

    IN_FULL = 0
    NO_REASON = 1
    MACHINES_TOGETHER = 2
    NO_SHOP_NAME = 3


@dataclass(frozen=True)
class Content:
    """The template has a block for each part. A text carries the first link."""

    kind: str
    template: str
    context: Mapping[str, object]
    links: Sequence[Link] = ()
    # See `Message.dates`.
    dates: Mapping[str, str | None] = field(default_factory=dict)
    # See `Message.covers`.
    covers: Sequence[int] = ()
    # See `Message.total`.
    total: Decimal | None = None

    def sms(self) -> str:
        return gsm.fit(*self._shortest_needed())

    def fits_in_a_text(self) -> bool:
        return gsm.fits(*self._shortest_needed())

    def _shortest_needed(self) -> tuple[str, str]:
        """The text's words, shortened no more than they must be, and its link."""
        link = self.links[0].url if self.links else ""
        for brevity in Brevity:
            shortenings = {each.name.lower(): each <= brevity for each in Brevity}
            if gsm.fits(words := self._part("sms", **shortenings), link):
                break
        return words, link

    def email(self) -> tuple[str, str, str]:
        """The subject, the text and the HTML."""
        subject = " ".join(self._part("subject").split())
        owners = getattr(self.context.get("shop"), "paragraphs", {}).get(self.kind, "")
        paragraphs = re.split(r"\n\s*\n", f"{self._part('email')}\n\n{owners}".strip())
        page = {**self.context, "subject": subject, "paragraphs": paragraphs, "links": self.links}
        # `+ ""` turns a SafeString into a plain str, so that a page showing a message escapes it.
        html = render_to_string("notifications/messages/layouts/rich.html", page) + ""
        return subject, _render("notifications/messages/layouts/plain.txt", page), html

    def _part(self, name: str, **more: object) -> str:
        context = {**self.context, **more, "part": f"notifications/messages/layouts/{name}.txt"}
        return _render(self.template, context)


def one_line(template: str, **facts: object) -> str:
    """Some of a message's words, for a page that says the same thing."""
    return " ".join(_render(template, facts).split())


def _render(template: str, context: dict[str, object]) -> str:
    text = _engine().render_to_string(template, context)
    # `unfold` puts a break before each line, and a text has one after each.
    return text.removeprefix("\n") + "\n"


def unfold(source: str) -> str:
    """The rule that lets a message's `.txt` template be broken up and indented freely.

    Indentation counts for nothing, and nor does a line that has only tags or comments. Any other
    line, even a blank one, is a line of the message, unless it starts with "+". Then whatever
    follows the "+" carries on the line before. This is one line, "Ready today, at 9. Do call.":

        Ready today
        {% if hour %}
          +, at {{ hour }}
        {% endif %}
        +.
        + Do call.

    A subject or a text is sent as one line, so there a "+" is needed only to avoid a space.

    The rule is applied to the source, before any value is put in. What people have typed
    therefore keeps its own line breaks and spaces, and is never read as markup.
    """
    return "".join(_unfold_line(line.strip()) for line in source.splitlines())


def _unfold_line(line: str) -> str:
    if line.startswith("+"):
        return line.removeprefix("+")
    has_only_tags = line and not _TAG_OR_COMMENT.sub("", line)
    return line if has_only_tags else f"\n{line}"


class UnfoldingLoader(filesystem.Loader):
    def get_contents(self, origin: Origin) -> str:
        return unfold(super().get_contents(origin))


@cache
def _engine() -> Engine:
    """Plain text has an engine of its own, so that the site's pages are not unfolded."""
    site, loaders = Engine.get_default(), [f"{__name__}.UnfoldingLoader"]
    return Engine(
        dirs=site.dirs,
        # The development server clears only the site's own cache when a template is edited.
        loaders=loaders if site.debug else [("django.template.loaders.cached.Loader", loaders)],
        builtins=site.builtins,
        autoescape=False,
    )
