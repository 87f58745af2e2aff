"""The runtime through the interfaces of other libraries."""
