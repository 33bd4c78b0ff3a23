"""The install check and repair: what the package index says can be installed."""
