"""The config: its one definition, and its loader."""
