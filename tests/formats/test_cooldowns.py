"""The wait that a repository sets for Dependabot or Renovate."""

import pytest

from driftbot._formats.cooldowns import cooldown_days

DEPENDABOT = ".github/dependabot.yml"


def updates(**cooldowns):
    entries = (f"  - package-ecosystem: {name}\n    cooldown: {text}\n" for name, text in cooldowns.items())
    return f"version: 2\nupdates:\n{''.join(entries)}"


def with_rule(rule):
    return f'{{"minimumReleaseAge": "2 days", "packageRules": [{{{rule}, "minimumReleaseAge": "9 days"}}]}}'


@pytest.mark.parametrize(
    ("files", "days"),
    [
        ({}, None),
        ({DEPENDABOT: updates(npm="{default-days: 30}", uv="{default-days: 7}")}, 7),
        ({DEPENDABOT: updates(npm="{default-days: 30}")}, None),
        ({DEPENDABOT: updates(pip="{semver-major-days: 14}")}, 14),
        ({DEPENDABOT: "\ufeff" + updates(pip="{default-days: 5}").replace("\n", "\r\n")}, 5),
        ({DEPENDABOT: updates(pip="{default-days: soon}")}, None),
        ({DEPENDABOT: "cooldown: ["}, None),
        ({"renovate.json": '{"minimumReleaseAge": "0 days"}'}, 0),
        ({"renovate.json": '{"minimumReleaseAge": "36 hours"}'}, 2),
        ({".renovaterc": '{"minimumReleaseAge": "1 month"}'}, 30),
        ({".github/renovate.json5": "// Ours.\n{minimumReleaseAge: '2 weeks',}"}, 14),
        ({"renovate.json": '{"minimumReleaseAge": null}'}, None),
        ({"renovate.json": '{"minimumReleaseAge": '}, None),
        ({"renovate.json": with_rule('"matchDatasources": ["npm", "pypi"]')}, 9),
        ({"renovate.json": with_rule('"matchDatasources": ["npm"]')}, 2),
        ({"renovate.json": with_rule('"matchPackageNames": ["numpy"]')}, 2),
        (
            {
                "renovate.json": with_rule('"matchPackageNames": ["*"]'),
                DEPENDABOT: updates(pip="{default-days: 4}"),
            },
            9,
        ),
    ],
)
def test_the_days(files, days):
    assert cooldown_days({path: text.encode() for path, text in files.items()}.get) == days
