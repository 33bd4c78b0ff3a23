"""What `init` and `env` work out from text that people wrote or pasted. No I/O."""
