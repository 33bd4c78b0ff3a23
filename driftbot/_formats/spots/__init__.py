"""Requirements that stand inside another language. A spot is one such requirement in its place.

A format's reader takes `Excerpt`s out of a `Page` and notes each `Spot` on it. The page finds the comments
and makes a `SpotEntry` of each, whose `Slot`s say where and how a new version can be written.
"""
