"""Exact numbers, expressions, and text with math in it."""
