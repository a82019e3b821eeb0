"""The command that runs on the machine under test. Standard library only, Python 3.9 or later."""
