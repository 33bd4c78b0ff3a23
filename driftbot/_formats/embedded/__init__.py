"""Requirements that stand inside another language, such as a shell script, YAML or Python.

A format hands each `FoundRequirement` to a `DocumentBuilder`. The builder finds its comments and makes an
`EmbeddedEntry`, of which only the version can be edited.
"""
