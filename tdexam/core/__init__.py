"""The engine: exact, with no input, output or randomness."""
