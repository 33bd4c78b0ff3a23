"""`driftbot demo`."""

STORY = (
    "samples",
    "fails with colours 1.1, tables 1.0, units 2.0",
    "Cap units and colours",
    "Cap units\n",
    "units 2.0 broke `test`",
    "+units<2.0",
    "the cap is tried after the next release",
    "Uncap units",
    "-units<2.0",
)


def test_it_tells_the_whole_story_on_a_screen_and_asks_no_server(world, index):
    done = world.cli("demo", PIP_EXTRA_INDEX_URL=index.url)
    assert done.stderr == ""
    assert len(done.stdout.splitlines()) <= 40
    rest = done.stdout
    for words in STORY:
        assert words in rest
        rest = rest.partition(words)[2]
    assert world.github.requests == []
    assert index.requests == []
