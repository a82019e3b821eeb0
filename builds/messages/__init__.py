"""What customers and builders are told about a build."""
