"""An environment in, its versions out: now, or as of a past time. No code of a package is ever run."""
