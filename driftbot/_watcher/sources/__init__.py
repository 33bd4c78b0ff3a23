"""One module for each way in which a `[[watch.upstream]]` can say which revisions to follow."""
