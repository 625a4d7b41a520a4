"""Pixels to measurements: one file a network, and the tracker that schedules them."""
