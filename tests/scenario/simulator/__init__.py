"""Writes random scenarios: what a simulated machine ran is what they expect."""
