"""Geometry, trigonometry, random streams and sampling."""
