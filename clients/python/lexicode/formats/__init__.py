"""What is stored: each module reads and writes one format of docs/reference/formats.md."""
