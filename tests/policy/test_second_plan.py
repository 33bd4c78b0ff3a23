"""After `apply`, a second plan edits nothing, however a package's lines and conditions are tangled."""

from random import Random

import pytest

from tests.pure import HEAD, MET, SOURCE, UNMET, applied

FOLLOW = 'pins.foo.policy = "follow"'
JAVA, MAC = "; os_name == 'java'", "; sys_platform == 'darwin'"
MARKERS = ["", "", "", '; python_version < "3.12"', '; python_version >= "3.12"', JAVA, MAC]
VALUES = ["", "==1", "==2", ">=1", "<3", "<2", ">=1,<3", "!=2", "~=1.1"]


@pytest.mark.parametrize(
    ("before", "upstream", "after"),
    [
        pytest.param(
            f"{MET}foo==2{JAVA}\nfoo<3\nfoo<2  {UNMET}",
            "foo==2",
            f"{MET}foo==2{JAVA}\nfoo\nfoo<2  {UNMET}",
            id="a comment that stays keeps its lines",
        ),
        pytest.param(
            f"{MET}foo<3  {UNMET}{MET}foo>=1,<2\n",
            "foo<3",
            f"{MET}foo<3  {UNMET}{MET}foo>=1,<2\n",
            id="no floor comes under another line's met comment",
        ),
        pytest.param(
            f"{UNMET}foo==1\n{MET}foo<2  {MET}",
            "foo==1",
            f"{UNMET}foo==1\n",
            id="two met comments on one line",
        ),
    ],
)
def test_a_tangled_pin(before, upstream, after):
    assert applied(before, upstream, config=FOLLOW) == {"req.txt": after}


def test_generated_pins():
    edited = 0
    for random in map(Random, range(300)):
        text = ""
        for _ in range(random.randint(2, 3)):
            text += random.choice(["", "", MET, MET, UNMET, SOURCE + MET])
            text += f"foo{random.choice(VALUES)}{random.choice(MARKERS)}"
            text += random.choice(["\n", "\n", "\nbar\n", f"  {MET}", f"  {UNMET}"])
        upstream = f"foo{random.choice(VALUES)}{random.choice(MARKERS)}"
        path, config = random.choice(["req.txt", "constraints.txt"]), random.choice(["", FOLLOW])
        edited += applied(text, upstream, config=config, file=path, history={HEAD: upstream}) != {path: text}
    assert edited > 150
