"""One file for each distribution of rewards. `catalogue` lists them."""
