"""What pyproject.toml and its relatives share: positions in TOML, and lists as arrays or tables."""
