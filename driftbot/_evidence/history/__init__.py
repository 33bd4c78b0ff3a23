"""What a repository's history says of its pins."""
