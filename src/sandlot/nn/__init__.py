"""Networks. Each of Sandlot's own is a graph, which runs in PyTorch or, without it, compiled."""
