"""The measures that `tools.evaluate` prints."""
