"""Who may write, and the record of what they did."""
