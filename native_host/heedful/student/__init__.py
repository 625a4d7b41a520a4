"""The rules of a student's side: consent, the site, the outbox and the timeline. All I/O comes in through `ports`."""
