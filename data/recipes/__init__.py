"""Builds the next standard release from the published one. docs/reference/recipes.md describes it."""
