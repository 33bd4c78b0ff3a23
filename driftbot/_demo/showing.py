"""Plays the story, with the real planner, in a temporary folder."""

import re
import tempfile
from pathlib import Path

from rich.console import Console
from rich.markdown import Markdown
from rich.panel import Panel
from rich.text import Text

from driftbot._config.load import parse_config
from driftbot._config.schema import Config
from driftbot._config.settings import Settings
from driftbot._demo.samples import commit
from driftbot._demo.story import Scene, config_for, scenes
from driftbot._pipeline.run import Run
from driftbot._remote.session import Session
from driftbot._report.text import print_text
from driftbot._util.errors import ReadError


def show_story(console: Console) -> None:
    console.print(
        "The repositories and the index here are samples in a temporary folder. The planner is the real one."
    )
    with tempfile.TemporaryDirectory(prefix="driftbot-demo-") as name:
        folder = Path(name)
        host, index = folder / "host", folder / "index"
        settings = Settings(host.as_uri(), "", folder / "cache")
        config = parse_config(config_for(index).encode(), "the sample config", settings.server_url, folder)
        for number, scene in enumerate(scenes(host, index), 1):
            console.print(Text(f"\n{number}. {scene.caption}\n", "bold underline"))
            _show_plan(console, scene, settings, config, host)


def _show_plan(console: Console, scene: Scene, settings: Settings, config: Config, host: Path) -> None:
    """Plan the scene's watch, show the plan, and merge its edits."""
    with Session(settings) as session:
        (result,) = Run(session, config, write=False).over(config.watches_named([scene.watch]))
    if result.errors:
        raise ReadError(result.errors[0])
    print_text(console, [result], done=False)
    if result.proposal and scene.show_body:
        # The links lead into the temporary folder, so only their words are shown.
        body = re.sub(r"</?sub>|\[(`[^`]*`)\]\(file:[^)]*\)", r"\1", result.proposal.body)
        console.print(Panel(Markdown(body), title="The pull request that a run would open"))
    if result.plan.changes:
        console.print("(The demo merges it.)", style="dim")
        commit(host, result.plan.snapshot.where, {change.path: change.text for change in result.plan.changes})
