"""Turns the rows of a spreadsheet into problems."""
