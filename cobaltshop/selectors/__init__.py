"""The reads that several features share. Nothing here writes."""
