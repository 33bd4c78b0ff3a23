"""What the reports of `scan` have of their own: the list of pins. Findings are shown as in a plan."""
