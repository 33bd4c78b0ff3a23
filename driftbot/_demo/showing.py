"""Plays the story, with the real planner, in a temporary folder."""

import re
import tempfile
from pathlib import Path

from rich.console import Console
from rich.markdown import Markdown
from rich.panel import Panel
from rich.text import Text

from driftbot._config.load import parse_config
from driftbot._config.schema import InstallCheck
from driftbot._config.settings import Settings
from driftbot._demo.samples import check_out, commit
from driftbot._demo.story import Scene, config_for, scenes
from driftbot._index.index import Index
from driftbot._pipeline import scanning
from driftbot._pipeline.run import Run
from driftbot._pipeline.working_tree import working_tree
from driftbot._report.scan import text as scan_text
from driftbot._report.text import print_text
from driftbot._session import Session
from driftbot._util.errors import ReadError


class _SampleSession(Session):
    """A session that asks the sample index, whichever one the user's pip would ask."""

    def __init__(self, settings: Settings, index: Path) -> None:
        super().__init__(settings)
        self._samples = InstallCheck(index_url=index.as_uri())

    def index(self, check: InstallCheck | None) -> Index:
        return super().index(self._samples)


def show_story(console: Console) -> None:
    console.print(
        "The repositories and the index here are samples in a temporary folder. The planner is the real one."
    )
    with tempfile.TemporaryDirectory(prefix="driftbot-demo-") as name:
        _Stage(console, Path(name)).play()


class _Stage:
    """The folder that holds the samples, and the console that shows what driftbot makes of them."""

    def __init__(self, console: Console, folder: Path) -> None:
        self._console = console
        self._folder = folder
        self._host, self._index = folder / "host", folder / "index"
        self._settings = Settings(self._host.as_uri(), "", folder / "cache")
        text = config_for(self._index).encode()
        self._config = parse_config(text, "the sample config", self._settings.server_url, folder)

    def play(self) -> None:
        for number, scene in enumerate(scenes(self._host, self._index), 1):
            self._console.print(Text(f"\n{number}. {scene.caption}\n", "bold underline"))
            work = self._folder / f"checkout-{number}"
            if scene.checkout:
                check_out(self._host, scene.checkout, work)
            with _SampleSession(self._settings, self._index) as session:
                if scene.checkout and scene.is_scan:
                    self._show_scan(session, scene.checkout, work)
                else:
                    self._show_plan(session, scene, work)

    def _show_scan(self, session: Session, where: str, work: Path) -> None:
        """Scan the working tree, show what was found, and commit the `Until:` lines that were written."""
        scan = scanning.scan(session, work, scanning.ScanOptions(["3.12"], write=True))
        if scan.errors:
            raise ReadError(scan.errors[0])
        self._console.print(Text.from_ansi(scan_text.render(scan, everything=False).rstrip()))
        self._console.print("(The demo commits it.)", style="dim")
        paths = {pin.entry.path for pin in scan.written or ()}
        commit(self._host, where, {path: (work / path).read_text() for path in paths})

    def _show_plan(self, session: Session, scene: Scene, work: Path) -> None:
        """Plan the scene's watch, show the plan, and merge its edits."""
        watches, tree = self._config.watches_named([scene.watch]), None
        if scene.checkout:
            watches, tree = working_tree(work, watches, None, self._settings.git_timeout)
        (result,) = Run(session, self._config, write=False, tree=tree).over(watches)
        if result.errors:
            raise ReadError(result.errors[0])
        print_text(self._console, [result], done=False)
        if result.proposal and scene.show_body:
            body = Markdown(_opening(result.proposal.body))
            self._console.print(Panel(body, title="The start of the pull request that a run would open"))
        if changes := result.plan.changes:
            self._console.print("(The demo merges it.)", style="dim")
            commit(self._host, result.plan.snapshot.where, {change.path: change.text for change in changes})


def _opening(body: str) -> str:
    """The first section. Its links lead into the temporary folder, so only their words are shown."""
    body = re.split(r"\n#+ ", body.strip())[0]
    return re.sub(r"\[([^\]]*)\]\(file:[^)]*\)", r"\1", body)
