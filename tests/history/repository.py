"""A real repository whose history is written in one go, and the ways to read it."""

import os
import subprocess
from datetime import UTC, datetime, timedelta

from driftbot._config.repos import Repo
from driftbot._config.settings import read_settings
from driftbot._evidence.history.reader import History
from driftbot._formats.lists import find_lists
from driftbot._git.checkout import Checkout
from driftbot._git.clone import Clone
from driftbot._local.store import Store

START = datetime(2021, 1, 1, 12, tzinfo=UTC)


class Repository:
    """A commit's subject is its name. Each is a day later than the last, unless `days` says otherwise."""

    def __init__(self, folder):
        self.folder = folder
        self._now = START
        self._marks = {}
        self._stream = []
        subprocess.run(["git", "init", "-qb", "main", folder], check=True)
        self.git("config", "uploadpack.allowFilter", "true")
        self.git("config", "uploadpack.allowAnySHA1InWant", "true")

    def git(self, *arguments, stdin=None):
        done = subprocess.run(["git", "-C", self.folder, *arguments], input=stdin, capture_output=True)
        assert done.returncode == 0, done.stderr
        return done.stdout.decode().strip()

    def commit(self, subject, files, days=1, branch="main", after=None, merge=None, seconds=None):
        """None deletes a file. `after` and `merge` name the parents, by their subjects."""
        self._now += timedelta(days=days)
        mark = self._marks[subject] = len(self._marks) + 1
        person = f"A <a@example.invalid> {seconds or int(self._now.timestamp())} +0000"
        head = f"commit refs/heads/{branch}\nmark :{mark}\ncommitter {person}\n"
        head += f"data {len(subject.encode())}\n{subject}\n"
        if parent := self._marks[after] if after else self._marks.get(("tip", branch)):
            head += f"from :{parent}\n"
        if merge:
            head += f"merge :{self._marks[merge]}\n"
        self._marks["tip", branch] = mark
        self._stream.append(head.encode())
        for path, text in files.items():
            if text is None:
                self._stream.append(f"D {path}\n".encode())
            else:
                data = text if isinstance(text, bytes) else text.encode()
                self._stream.append(b"M 644 inline %s\ndata %d\n%s\n" % (path.encode(), len(data), data))

    def write(self):
        """Make the commits so far, and check the newest out."""
        if self._stream:
            marks = ("--export-marks=.git/marks", "--import-marks-if-exists=.git/marks")
            self.git("fast-import", "--quiet", *marks, stdin=b"".join(self._stream))
            self.git("reset", "-q", "--hard")
            self._stream = []
        return self.folder

    def clone(self, name, *options):
        subprocess.run(["git", "clone", "-q", *options, self.write().as_uri(), name], check=True)
        return self.folder.parent / name

    def local(self, folder=None):
        self.write()
        return History.of_checkout(Checkout(folder or self.folder, 30), _store())

    def remote(self, whole=True):
        clone = Clone(Repo("it", self.write().as_uri()), read_settings(os.environ), lambda _: None)
        return History.of_remote(clone, self.git("rev-parse", "HEAD"), _store(), whole=whole)

    def entries(self, folder=None):
        self.write()
        checkout = Checkout(folder or self.folder, 30)
        entries = []
        for lists in find_lists(checkout.read, checkout.paths(), "").lists.values():
            entries += [entry for listing in lists for pin in listing.pins.values() for entry in pin.entries]
        return entries


def _store():
    return Store(read_settings(os.environ).cache)
