"""What staff can do with a message that the shop has received."""

from typing import Any

from cobaltshop.admin.links import page, page_of
from cobaltshop.workflows import mail
from notifications import rules
from notifications.models import Reply
from notifications.queries import mail_matching
from orders.models import Order
from orders.references import parse_reference
from workshop.declarations.action import Action, ActionSet, Button
from workshop.declarations.action_forms import ActionForm
from workshop.errors import Invalid
from workshop.forms import ParsedField
from workshop.models import Role


class MoveForm(ActionForm):
    reference = ParsedField(parse_reference, label="The order's reference")

    def starting_values(self, reply: Reply) -> dict[str, Any]:
        named = mail_matching.order_named_in(reply)
        return {"reference": named.reference} if named and named != reply.order else {}

    def arguments(self) -> dict[str, Any]:
        reference = self.cleaned_data["reference"]
        if order := Order.objects.filter(reference=reference).first():
            return {"order_id": order.pk}
        raise Invalid({"reference": f"There is no order {reference}."})


def _its_call(reply: Reply, back: str) -> str:
    reply.refresh_from_db()
    return page_of(reply.call) if reply.call else ""


REPLY = ActionSet[Reply](
    model=Reply,
    actions=[
        Action(
            "move",
            workflow=mail.move,
            role=Role.SALES,
            form=MoveForm,
            button=Button(
                "Move to an order",
                about="Its files go with it. Replies still go to the order's own address.",
                done="Moved.",
            ),
        ),
        Action(
            "enquiry",
            workflow=mail.make_enquiry,
            role=Role.SALES,
            allowed=rules.MAKE_ENQUIRY,
            button=Button("Make it an enquiry", done="It is an enquiry now.", next_page=_its_call),
        ),
        Action(
            "keep",
            workflow=mail.keep,
            role=Role.SALES,
            allowed=rules.KEEP,
            button=Button("Keep", done="It will stay until you delete it."),
        ),
        Action(
            "delete",
            workflow=mail.delete,
            role=Role.SALES,
            allowed=rules.DELETE,
            button=Button(
                "Delete",
                done="It has left the shop, and is still in the mailbox.",
                next_page=lambda reply, back: page("other_mail"),
            ),
        ),
    ],
    home=page_of,
)
