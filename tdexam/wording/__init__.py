"""Words a variant as a finished question, with its solution and figures."""
