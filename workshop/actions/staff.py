"""What the owner can do for someone who cannot sign in."""

from axes.models import AccessAttempt

from cobaltshop.admin.links import page
from cobaltshop.workflows import accounts
from workshop.declarations.action import Action, ActionSet, Button
from workshop.declarations.action_forms import ActionForm
from workshop.models import Role, User

STAFF = ActionSet[User](
    model=User,
    actions=[
        Action(
            "reset-two-factor",
            workflow=accounts.reset_two_factor,
            role=Role.OWNER,
            allowed=lambda user: user.has_two_factor,
            form=ActionForm,
            button=Button(
                "Reset two-factor",
                tone="danger",
                about=(
                    "The account is signed out everywhere, and its app and recovery codes stop "
                    "working. Its password alone is then enough to set it up again. "
                    "If someone has asked for this, make sure who they are."
                ),
            ),
        )
    ],
    home=lambda _: page("staff"),
)
LOCK = ActionSet[AccessAttempt](
    model=AccessAttempt,
    actions=[
        Action("clear", workflow=accounts.clear_lock, role=Role.OWNER, button=Button("Clear lock"))
    ],
    home=lambda _: page("staff"),
    title=lambda attempt: attempt.ip_address,
)
