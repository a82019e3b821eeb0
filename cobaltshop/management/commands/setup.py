from typing import Any

from cobaltshop.management.base import ShopCommand
from cobaltshop.workflows.shop import create_first_owner


class Command(ShopCommand):
    help = "Migrates the database, and creates the first owner if no owner can sign in."

    def handle(self, *args: Any, **options: Any) -> None:
        if owner := create_first_owner():
            self.stdout.write("The first owner (shown only this once):")
            self.stdout.write("  username: {}\n  password: {}".format(*owner))
