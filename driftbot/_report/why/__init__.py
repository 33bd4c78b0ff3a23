"""The reports of `driftbot why`."""
