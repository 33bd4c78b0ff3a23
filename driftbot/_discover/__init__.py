"""What can be told about a repository's pins without a config."""
