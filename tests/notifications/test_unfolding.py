"""The rule that lets a message's template be broken up and indented."""

import pytest
from django.template import Context, Template

from notifications.content import Content, unfold

READY = """\
Ready today
{# The hour may not be known. #}
{% if hour %}
  +, at {{ hour }}
{% endif %}
+.
+ Do call.
"""


@pytest.mark.parametrize(
    ("source", "hour", "lines"),
    [
        (READY, 9, ["Ready today, at 9. Do call."]),
        (READY, None, ["Ready today. Do call."]),
        ("  one  \n\ttwo\r\n  \nthree\n", None, ["one", "two", "", "three"]),
        ("{% for n in 'ab' %}\n  - {{ n }}\n{% endfor %}\n", None, ["- a", "- b"]),
        ("one\n{% if hour %}{% endif %}\n{% if hour %}two{% endif %}\n", 9, ["one", "two"]),
        ("RAM  + disk\n+ + fan\n", None, ["RAM  + disk + fan"]),
    ],
)
def test_a_line_is_a_line_unless_it_has_only_tags_or_starts_with_a_plus(source, hour, lines):
    assert Template(unfold(source)).render(Context({"hour": hour})).split("\n") == ["", *lines]


def test_what_people_typed_keeps_its_layout_and_is_not_markup():
    typed = "Ring  <us> on\n+44 20 7946 0000\n    {% if x %}\n{{ shop.name }} \n+."
    content = Content(
        "written", "notifications/messages/written.txt", {"shop": {"name": "Cobalt"}, "text": typed}
    )
    _, plain, html = content.email()
    assert plain == f"{typed}\n\nCobalt\n"
    assert "Ring  &lt;us&gt; on<br>+44 20 7946 0000<br>    {% if x %}<br>" in html
    assert content.sms() == " ".join(typed.split())


def test_a_message_is_not_marked_as_safe_for_a_page():
    content = Content(
        "written", "notifications/messages/written.txt", {"shop": {"name": "Cobalt"}, "text": "<b>"}
    )
    assert {type(form) for form in (*content.email(), content.sms())} == {str}
