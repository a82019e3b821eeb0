"""Read-only views across the apps. Nothing here writes."""
