"""A class's papers: who gets which, and the record of what was issued."""
