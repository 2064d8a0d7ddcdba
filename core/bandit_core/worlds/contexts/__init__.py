"""One file for each way that visitors differ. `engine/arrivals` draws them."""
