"""Requirements files as data: lossless reading, values by cell, and edits. No I/O."""
