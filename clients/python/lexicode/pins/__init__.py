"""Finding a release, pinning it, and caching its tables."""
