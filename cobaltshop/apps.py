from django.apps import AppConfig
from django.conf import settings
from django.core import checks
from django.db.models.signals import post_save
from django.utils.module_loading import import_string


class CobaltshopConfig(AppConfig):
    name = "cobaltshop"

    def ready(self) -> None:
        # By name, because these import models, which are not loaded when this module is.
        deployment = import_string("cobaltshop.checks.deployment")
        checks.register(deployment, checks.Tags.security, deploy=True)
        on_save = import_string("workshop.services.sign_ins.clear_locks_on_new_password")
        post_save.connect(on_save, sender=settings.AUTH_USER_MODEL)
