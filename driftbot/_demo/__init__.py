"""The offline demo: sample repositories, a sample index, and a story told on them."""
