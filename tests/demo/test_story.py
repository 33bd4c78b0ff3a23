"""`driftbot demo`."""

STORY = (
    "samples",
    "pin numpy",
    "re-sync numpy",
    "would open",
    "numpy (waiting)",
    "unpin numpy",
    "repair networkx",
    "400 days old, shuts out 2.3.5",
    "Until: numba supports numpy>=2.3",
    '+RUN pip install "numpy>=2.2"\n',
    "would open",
    "numba 0.62.0",
    "13 months",
)


def test_it_tells_the_whole_story_and_asks_no_server(world, index):
    rest = world.cli("demo", PIP_EXTRA_INDEX_URL=index.url).stdout
    for words in STORY:
        assert words in rest
        rest = rest.partition(words)[2]
    assert world.github.requests == []
    assert index.requests == []
