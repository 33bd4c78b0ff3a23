"""What runs in a lock tool's own process. These see the standard library, the tool, and each other."""
