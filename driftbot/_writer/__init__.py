"""What a pull request should become, and making it so."""
