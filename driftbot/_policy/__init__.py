"""A snapshot in, decisions and findings out. No I/O and no clock."""
