"""A project whose one job installs req.txt from the test's index, and fails with certain releases."""

from datetime import UTC, datetime, timedelta

from packaging.requirements import Requirement
from packaging.version import Version

from tests.world import APP, MAIN
from tests.writer.ci import WORKFLOW, failed, passed, workflow

TODAY = datetime.now(UTC).replace(hour=0, minute=0, second=0, microsecond=0)


def days_ago(days):
    return f"{TODAY - timedelta(days=days):%FT%TZ}"


class Project:
    """`requires` gives each package that req.txt lists its own requirements."""

    def __init__(self, world, index, requires, ci=None, config="breakage = {}"):
        self.world, self.index, self.requires = world, index, requires
        self.releases, self.faulty = {}, set()
        self.error = "E   AssertionError"
        self.is_quiet = False
        for package in {*requires, *(name for names in requires.values() for name in names)}:
            self.publish(package, "1.0", days=100)
        listed = "".join(f"{package}\n" for package in requires)
        world.host.commit(MAIN, {"req.txt": listed, WORKFLOW: ci or workflow()})
        world.sign_in()
        world.configure(config, tracked=(), python=["3.12"], platforms=["linux-x86_64"])
        self.test(days=10)

    def publish(self, package, version, days=8, is_faulty=False):
        requires = self.requires.get(package, ())
        self.index.publish(package, version, requires=requires, uploaded=days_ago(days))
        self.releases.setdefault(package, []).append(version)
        if is_faulty:
            self.faulty.add(f"{package}-{version}")

    def job(self, branch="main"):
        text = self.world.host.read(f"{APP}@{branch}", "req.txt").decode()
        lines = [Requirement(line) for line in text.splitlines() if not line.startswith("#")]
        installed = []
        for package, versions in sorted(self.releases.items()):
            for line in lines:
                if line.name == package:
                    versions = [version for version in versions if line.specifier.contains(version, True)]
            installed.append(f"{package}-{max(versions, key=Version)}")
        shown = "" if self.is_quiet else " ".join(installed)
        return passed(shown) if self.faulty.isdisjoint(installed) else failed(shown, self.error)

    def test(self, days=7, **options):
        """Run CI on the base."""
        return self.world.github.run_workflow(MAIN, {"test": self.job()}, date=days_ago(days), **options)

    def test_draft(self, **more_jobs):
        head = self.world.pulls[-1].head
        jobs = {"test": self.job(head), **more_jobs}
        return self.world.github.run_workflow(f"{APP}@{head}", jobs, event="pull_request")

    def run(self, command="run", **options):
        return self.world.entries(command, **options)

    def findings(self, **options):
        return [finding for entry in self.run(**options) for finding in entry["findings"]]

    def caps(self):
        """Those of the newest pull request."""
        lines = self.world.offered(self.world.pulls[-1].head).splitlines()
        return [line for line in lines if "<" in line and not line.startswith("#")]

    def narrow(self):
        """Let CI and driftbot take turns until the draft is ready or closed. Gives each push's caps."""
        pull, history = self.world.pulls[-1], []
        while pull.draft and pull.state == "open":
            assert len(history) < 8
            history.append(self.caps())
            self.test_draft()
            self.run()
            if pull.body.startswith("> **Please re-run"):
                self.test(days=1)
                self.run()
        return history
