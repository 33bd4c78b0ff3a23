"""A package's story as JSON. Its keys are a promise: add, never rename."""

from driftbot._report.json import decision_object, pull_request_object
from driftbot._report.json_text import Object, to_json
from driftbot._report.why.next_step import what_to_do
from driftbot._report.why.story import Installs, Story, StoryPlace


def render(story: Story, *, everything: bool) -> str:
    """It lists everything, whatever is asked."""
    proposals = [result.proposal for result in story.pull_requests if result.proposal]
    return to_json(
        {
            "format": 1,
            "package": story.package,
            "places": [_place(place, story) for place in story.places],
            "locked": story.locked,
            "pull_requests": list(map(pull_request_object, proposals)),
            "errors": story.errors,
        }
    )


def _place(place: StoryPlace, story: Story) -> Object:
    commit = None
    if place.commit:
        day = place.commit.day.isoformat() if place.commit.day else None
        commit = {"id": place.commit.id, "subject": place.commit.subject, "date": day}
    return decision_object(place.decision, place.snapshot) | {
        "watch": place.snapshot.watch.name if place.is_watched else None,
        "commit": commit,
        "installs": _installs(place.installs) if place.installs else None,
        "next": what_to_do(place, story.today),
    }


def _installs(installs: Installs) -> Object:
    return {
        "cell": str(installs.cell),
        "now": str(installs.now) if installs.now else None,
        "without": str(installs.without) if installs.without else None,
        "held_by": [holder.package for holder in installs.held_by],
    }
