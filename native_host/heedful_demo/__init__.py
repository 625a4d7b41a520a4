"""`heedful demo`: a whole lecture on one computer. The browser tests and benchmark use the same parts."""
