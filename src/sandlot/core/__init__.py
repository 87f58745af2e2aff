"""The contracts that worlds and players keep, and the compiled loop that joins them."""
