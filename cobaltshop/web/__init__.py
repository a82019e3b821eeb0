"""The pages that customers see. They all work without JavaScript."""
