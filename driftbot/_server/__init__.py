"""The GitHub App: a webhook in front, a Huey queue behind."""
