"""Reading, judging and describing this app's records. Nothing here writes."""
