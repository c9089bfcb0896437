"""What spells the words that have no row: pieces for each language's own table."""
