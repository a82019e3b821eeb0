"""The email that lets a member of staff choose a new password."""

from django.contrib.auth.tokens import default_token_generator
from django.utils.http import urlsafe_base64_encode

from notifications.content import Content, Link
from notifications.links import full_url
from workshop.models import User, Workshop


def password_link(shop: Workshop, user: User) -> Content:
    who, token = (
        urlsafe_base64_encode(str(user.pk).encode()),
        default_token_generator.make_token(user),
    )
    link = Link("Choose a new password", full_url("admin:new_password", who, token))
    return Content(
        "password", "workshop/messages/password.txt", {"shop": shop, "user": user}, [link]
    )
