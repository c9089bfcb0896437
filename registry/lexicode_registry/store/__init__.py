"""Postgres: the connection, the catalogue's tables, and what is kept with each unit."""
