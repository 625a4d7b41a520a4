"""Summaries, their signatures, the outbox and the client of the course site. No pixels come here."""
