"""Draws variants, words them as questions, and keeps the record of what was issued."""
