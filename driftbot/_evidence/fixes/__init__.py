"""Whether the fix that a pin waits for has landed, and has reached a branch or a release."""
