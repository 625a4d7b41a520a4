"""Registering the host with browsers, and checking an installation."""
