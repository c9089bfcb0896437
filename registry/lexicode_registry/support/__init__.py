"""What every way of asking the registry shares: refusals, and lists in pages."""
