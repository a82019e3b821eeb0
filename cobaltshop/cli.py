"""The `cobaltshop` command."""

import os
import sys

from django.core.management import execute_from_command_line


def main() -> None:
    if sys.argv[1:2] == ["demo"]:
        # Not a default: whatever the environment says, the demo must never open a real shop.
        os.environ["DJANGO_SETTINGS_MODULE"] = "cobaltshop.demo.settings"
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "cobaltshop.settings")
    execute_from_command_line(sys.argv)
