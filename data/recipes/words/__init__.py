"""From a language's lists and lexicons to its words: reading them, weighing them, and keeping the sound ones."""
