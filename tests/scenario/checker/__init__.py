"""Runs decoders on scenarios and compares what they say with what the scenarios expect."""
