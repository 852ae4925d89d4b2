"""Builds Intel PT recordings from text. ptdecode-testing(7) describes the language."""
