"""The one door to GitHub's API."""
