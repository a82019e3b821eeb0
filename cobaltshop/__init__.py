"""The project: settings, entry points and the workflows that join the apps."""
