from argparse import ArgumentParser
from typing import Any

from cobaltshop.management.base import ShopCommand
from cobaltshop.workflows.shop import issue_token
from workshop.models import Role


class Command(ShopCommand):
    help = "Prints a new API token, and creates its user if need be. Revoke it in the admin."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name")
        parser.add_argument("--role", required=True, choices=Role.values)

    def handle(self, *args: Any, name: str, role: str, **options: Any) -> None:
        self.stdout.write(issue_token(name, Role(role), self.act))
