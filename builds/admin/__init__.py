"""The staff's pages. Importing them adds them to the site."""

from builds.admin import board, builds, dates, printing, stress_tests

__all__ = ["board", "builds", "dates", "printing", "stress_tests"]
