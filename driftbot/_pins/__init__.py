"""Pins as data, whatever file they stand in: cells, values, markers, comments and edits. No I/O."""
