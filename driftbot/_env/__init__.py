"""`env` and `derive`: a tracked branch's pins, outside any plan."""
