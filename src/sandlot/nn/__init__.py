"""Networks: one forward pass in PyTorch, and one compiled that needs none."""
