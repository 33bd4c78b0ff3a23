"""The files of CI services: one module for each, and `scripts.py` for what they share."""
