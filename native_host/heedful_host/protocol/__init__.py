"""Native messaging: the framing, the messages, and the browser's end for running a host without one."""
