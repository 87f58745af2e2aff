"""Writing files safely, and reading the tables that people write."""
