"""Reads what students handed in, marks it, and sums up the class."""
