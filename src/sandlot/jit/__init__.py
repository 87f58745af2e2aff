"""All that knows Numba: decorators, records, programs and the cache."""
