"""The program that a browser starts on a student's computer: all of the I/O around `heedful`'s rules."""
