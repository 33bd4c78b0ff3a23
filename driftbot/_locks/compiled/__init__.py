"""Requirements files that a resolver wrote: by pip-compile, `uv pip compile` or `uv export`."""
