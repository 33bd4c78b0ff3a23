"""`bisect`: finds the release that broke a command. This is the only place that installs and runs code."""
