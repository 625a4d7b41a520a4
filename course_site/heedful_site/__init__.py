"""The course site: verifies and stores summaries, and shows them to teachers."""
