"""Plans with an install check, and what their JSON says."""

from tests.world import MAIN, NIGHTLY, RELEASE, found

KINDS = ("no-wheel", "requires-python", "yanked", "no-release", "unresolvable", "installable-again")
DIRECT, DEEP = "install_check = {}", "install_check.transitive = true"
REPAIR = f'{DEEP}\npins."*".policy = "repair"'


def check(world, target, config=DIRECT, *upstreams, status=0, **keys):
    world.target(target)
    tracked = [NIGHTLY, RELEASE][: len(upstreams) or 1]
    for where, text in zip(tracked, upstreams or [""], strict=True):
        world.upstream(text, where)
    world.configure(config, tracked, **{"python": ["3.12", "3.13"], "platforms": ["linux-x86_64"]} | keys)
    return world.plan(status=status)


def problems(entry, where=MAIN):
    return {
        (kind, package, cell.partition("/")[0])
        for kind, package, at, cell in found(entry, *KINDS)
        if at == where
    }


def detail(entry, kind):
    return next(finding["detail"] for finding in entry["findings"] if finding["kind"] == kind)
