"""Whatever can be named is declared, once."""

from decimal import Decimal

import pytest
from django import forms

from builds.stages import Stage
from cobaltshop.api.bodies import body_of
from cobaltshop.registry.messages import MESSAGE_KINDS
from cobaltshop.workflows import returns
from notifications.models import Message
from returns import rules
from returns.messages import news_of
from returns.models import Return
from tests.returns.test_returns import come_back
from workshop.actions.settings import SETTINGS
from workshop.declarations.action_forms import ActionForm, EditForm, editable
from workshop.errors import Invalid
from workshop.models import Workshop


def test_each_kind_of_message_is_declared_once():
    assert sorted(kind.name for kind in MESSAGE_KINDS) == sorted(Message.Kind)


def test_each_outcome_of_a_return_has_a_decision_a_status_and_words_of_its_own(shop):
    assert set(rules.DECISIONS) == set(Return.Outcome)
    shop.cards(4)
    decided = [
        come_back(shop, shop.build(at=Stage.DELIVERED), each)
        for each in rules.decisions_for("warranty")
    ]
    assert all(each.is_open for each in decided)
    said = {news_of(each, Workshop.objects.get()).replace(str(each), "") for each in decided}
    assert len(said) == len(decided)


def test_an_unknown_outcome_is_never_taken_for_a_refund(shop):
    return_ = come_back(shop, shop.build(at=Stage.DELIVERED))
    with pytest.raises(Invalid):
        returns.decide(return_.pk, shop.act, outcome="credit")
    return_.outcome = "credit"
    with pytest.raises(ValueError, match="No status follows"):
        assert return_.status


def test_each_setting_is_on_one_form(shop):
    record = Workshop.objects.get()
    others = ("thresholds", "logo", "paragraphs", "numbers")
    forms_ = [action.form for action in SETTINGS.actions if action.name not in others]
    on_forms = [name for form in forms_ for name in form(record=record).fields]
    assert sorted(on_forms) == sorted(editable(Workshop))


class EveryFieldForm(ActionForm):
    amount = forms.DecimalField(max_digits=6, decimal_places=2, min_value=Decimal(0))
    boxes = forms.IntegerField(max_value=3, required=False)
    urgent = forms.BooleanField(required=False)
    day = forms.DateField(required=False)
    way = forms.ChoiceField(choices=[("", "Any"), ("van", "Van")], required=False)


@pytest.mark.parametrize(
    ("body", "wrong"),
    [
        ({"amount": "1.50", "boxes": 3, "urgent": True, "day": None, "way": ""}, set()),
        ({}, {"amount"}),
        ({"amount": "-1", "boxes": 4}, {"amount", "boxes"}),
        ({"amount": "1.505", "day": "soon", "way": "boat"}, {"amount", "day", "way"}),
    ],
)
def test_a_routes_body_has_its_forms_limits(body, wrong):
    serializer = body_of(EveryFieldForm)(data=body)
    serializer.is_valid()
    assert set(serializer.errors) == wrong


def test_a_form_that_makes_its_own_arguments_gives_no_body():
    with pytest.raises(TypeError, match="needs a body"):
        body_of(EditForm)
