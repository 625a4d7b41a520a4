"""Thin handlers over `storage`."""
