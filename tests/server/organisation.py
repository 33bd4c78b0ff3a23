"""An organisation that has installed the App."""

import json

from tests.world import FOLLOW, watch_text

AUTO = 'version = 1\n[[watch]]\nname = "pins"\nauto = true\n'
ONBOARDING = "driftbot/onboarding"
REQ, DOCS = "requirements.txt", "docs/requirements.txt"


def following(repo, *tracked, extra=FOLLOW, **keys):
    """A config under which req.txt follows these branches."""
    return "version = 1\n" + watch_text(extra, tracked or ("up/lib@nightly",), repo=repo, **keys)


class Organisation:
    def __init__(self, world, index):
        self.world, self.github, self.host = world, world.github, world.host
        world.env |= world.github.app()
        world.upstream("numpy==2.0\n")
        self.github.uninstalled.add("up/lib")
        for package in ("idna", "six", "wheel"):
            for version, day in (("1.0", "2019-01-01"), ("2.0", "2019-06-01"), ("3.0", "2021-01-01")):
                index.publish(package, version, uploaded=f"{day}T00:00:00Z")

    def commit(self, repo, files, **options):
        return self.host.commit(f"{repo}@main", files, **options)

    def drifted(self, repo, config=None, path="driftbot.toml"):
        """With a config of its own, and a pin that is behind upstream's."""
        self.commit(repo, {"req.txt": "numpy==1.0\n", path: config or following(repo)})

    def left_behind(self, repo, message="Raise wheel", branch="main"):
        """With no config, and one thing for `auto` to do."""
        self.host.commit(f"{repo}@{branch}", {REQ: "wheel==1.0\n", DOCS: "wheel==1.0\n"}, message)
        self.host.commit(f"{repo}@{branch}", {REQ: "wheel==2.0\n"}, message)

    def run(self, *flags, **options):
        return self.world.cli("run", "--installations", *flags, **options)

    def entries(self, **options):
        return json.loads(self.run("--format", "json", **options).stdout)["watches"]

    def quiet_run(self, **options):
        writes = len(self.github.writes)
        done = self.run(**options)
        assert self.github.writes[writes:] == []
        return done

    def branches(self, repo, state="open"):
        """Those of its pull requests."""
        return [pull.head for pull in self.github.pulls(repo, state)]
