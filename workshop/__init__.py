"""The shop itself: staff, settings, the working calendar and the lock."""
