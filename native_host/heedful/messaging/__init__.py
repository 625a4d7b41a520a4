"""The native host: the browser's wire, and registering the host with browsers. See docs/protocol.md."""
