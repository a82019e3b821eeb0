"""The whole shop in one file: its format, and the way between it and any database."""
