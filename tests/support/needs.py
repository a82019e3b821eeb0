import os
import shutil

import pytest


def need(present: object, what: str) -> None:
    """Skips a test on a machine that lacks something. In CI that is a failure."""
    if not present:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{what} is not installed")


def program(name: str) -> str:
    path = shutil.which(name)
    need(path, name)
    return str(path)
