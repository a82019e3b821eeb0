"""Plain lists of what the apps declare. Each has its own file, as they are in different layers."""
