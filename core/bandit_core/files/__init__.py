"""Reading and writing experiments and results."""
