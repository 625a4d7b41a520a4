"""One-to-one checks of a face against its own template, which never leaves this computer."""
