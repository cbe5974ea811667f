"""Draws one fair variant of a problem."""
