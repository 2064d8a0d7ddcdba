"""One file for each way that arms move. `catalogue` lists them."""
