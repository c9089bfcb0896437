"""The Lexicode registry: the catalogue in Postgres, its releases, and the service around them."""
