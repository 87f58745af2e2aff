"""Tables, tiles and meta-strategies, which learn inside the loop."""
