from django.apps import AppConfig
from django.core import checks
from django.utils.module_loading import import_string


class CobaltshopConfig(AppConfig):
    name = "cobaltshop"

    def ready(self) -> None:
        # By name, because the checks import models, which are not loaded when this module is.
        deployment = import_string("cobaltshop.checks.deployment")
        checks.register(deployment, checks.Tags.security, deploy=True)
