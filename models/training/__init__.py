"""Training code for the shipped networks. Run from a checkout; it is not in the wheel."""
