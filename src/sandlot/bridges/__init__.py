"""Sandlot through the interfaces of other libraries."""
