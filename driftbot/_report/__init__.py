"""Plans in words: for a terminal, a program, a pull request and a page."""
