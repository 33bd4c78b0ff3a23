"""Facts about a pin, with no words: conditions, fixes, history, comments and CI logs."""
