"""The reports of `scan`. Each format is a module with a function `render(scan, everything=…)`."""
