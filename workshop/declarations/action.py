"""Something that staff can do to a record: its button, its route, its role and its precondition."""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from typing import Any, Generic, Literal, TypeVar

from django.db import models
from rest_framework.serializers import Serializer

from workshop.declarations.action_forms import ActionForm
from workshop.models import Role

R = TypeVar("R")


@dataclass(frozen=True)
class Button(Generic[R]):
    """How an action looks in the admin, and what is said around it."""

    label: str
    _: KW_ONLY
    tone: Literal["main", "plain", "danger"] = "plain"
    about: str | Callable[[R], str] = ""
    # Its form is optional, so the button posts at once. This may depend on the record.
    one_click: bool | Callable[[R], bool] = False
    # A template to draw above the form, which is given `record` and `form`.
    template: str = ""
    # The words on the form's own button, if they are not the label.
    submit_label: str = ""
    # From the record, this says what would be lost. It is shown above the form.
    caution: Callable[[R], str] = lambda record: ""
    # From the record, this says why it cannot be done now. The form is then not shown.
    refusal: Callable[[R], str] = lambda record: ""
    # From the workflow's result, this says what went wrong although the change was saved.
    warning: Callable[[Any], str] = lambda result: ""
    # What to say afterwards, if not "Done" and the label. The record's title replaces any {}.
    done: str = ""
    # False for a button that only leads on to another form.
    announces_success: bool = True
    # From the record and the page that the person came from, this gives another page to go on to.
    next_page: Callable[[R, str], str] = lambda record, back: ""
    # The name of another action, which can save what was typed if this one is no longer possible.
    fallback: str = ""
    # False for a button that is drawn only where a page asks for it by name.
    on_record_page: bool = True
    # It is still possible once the order's customer has been erased.
    survives_erasure: bool = False


@dataclass(frozen=True)
class Route:
    """An action in the API: a POST under its record's address, which returns the record."""

    summary: str
    _: KW_ONLY
    # By default, the body has the fields of the action's form, and the path is the action's name.
    body: type[Serializer[Any]] | type[ActionForm] | None = None
    path: str = ""
    # In bytes, if it takes more than most routes do.
    body_limit: int | None = None


@dataclass(frozen=True)
class Action(Generic[R]):
    name: str
    _: KW_ONLY
    workflow: Callable[..., object]
    # None lets in any member of staff.
    role: Role | None
    button: Button[R]
    route: Route | None = None
    # Whether to draw the button. Give the rule that the workflow checks, so that the two agree.
    allowed: Callable[[R], object] = lambda record: True
    form: type[ActionForm] | None = None
    # Every action asks again if it would break a promise. This one does if any date would slip.
    shows_any_slip: bool = False
    # The workflow ignores a repeat by itself, and is too slow to run under `submit_once`'s lock.
    repeats_safely: bool = False

    def posts_at_once(self, record: R) -> bool:
        one_click = self.button.one_click
        return (one_click(record) if callable(one_click) else one_click) or not self.form


@dataclass(frozen=True, kw_only=True)
class ActionSet(Generic[R]):
    """The actions for one kind of record. If there is no model, they create records."""

    model: type[models.Model] | None = None
    # What its addresses call a set that has no model.
    name: str = ""
    actions: list[Action[R]]
    # The page to return to afterwards.
    home: Callable[[R], str]
    title: Callable[[R], str] = str
    version: Callable[[R], int | None] = lambda record: getattr(record, "version", None)
    # For records that only some staff may see at all.
    role_for: Callable[[R], Role | None] = lambda record: None

    @property
    def kind(self) -> str:
        return str(self.model._meta.model_name) if self.model else self.name

    def action(self, name: str) -> Action[R] | None:
        return next((action for action in self.actions if action.name == name), None)
