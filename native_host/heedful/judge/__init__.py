"""Measurements to states and events. Pure: no clock, no model and no I/O."""

from .judge import PRESETS, Judge

__all__ = ["PRESETS", "Judge"]
