"""Builds Intel PT recordings from text. tests/scenario/README.md describes the language."""
