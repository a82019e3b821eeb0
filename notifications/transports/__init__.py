"""The two ways out of the building. Each module has `is_set_up` and `send`."""
