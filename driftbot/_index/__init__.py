"""The one door to package indexes."""
