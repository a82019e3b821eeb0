"""Pages that assemble the parts of several apps."""
