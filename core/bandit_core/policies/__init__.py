"""The policies, one to a file, and the contract that they keep."""
