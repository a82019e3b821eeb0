"""Stages, the queue plan, checks and their evidence, and shipments."""
