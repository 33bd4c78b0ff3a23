"""`init`: the first config of a checkout."""
