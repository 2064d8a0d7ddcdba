"""One file for each policy. `catalogue` lists them."""
