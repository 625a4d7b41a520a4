"""Tables and queries. Each function takes a connection, and `Database.run` gives it one transaction."""
