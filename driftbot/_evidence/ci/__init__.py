"""What the project's CI shows: its runs, the versions in their logs, and what its workflows install."""
