"""What came out, and what it says."""
