import json
import os
import re
import subprocess

import pytest

from tests.pure import HEAD, UNMET, planned
from tests.report.showing import KEEP_PYTEST, shown
from tests.tools import needs

# Added to a copy of the page: opens a row, and reports what the browser made of it all.
PROBE = """<script>
const light = (colour) => {
  const [r, g, b] = colour.match(/[\\d.]+/g).map((v) => v / 255)
    .map((v) => v < .04 ? v / 12.92 : ((v + .055) / 1.055) ** 2.4);
  return .2126 * r + .7152 * g + .0722 * b + .05;
};
const behind = (e) => {
  const c = getComputedStyle(e).backgroundColor;
  return c.endsWith(", 0)") ? behind(e.parentElement) : c;
};
const row = [...document.querySelectorAll("details")].find((d) => d.textContent.includes("numpy"));
const closed = row.offsetHeight;
row.querySelector("summary").click();
const contrasts = [...document.querySelectorAll("small, code, a, b, li")].map((e) => {
  const [a, b] = [light(getComputedStyle(e).color), light(behind(e))];
  return Math.max(a / b, b / a);
});
document.body.textContent = JSON.stringify({grew: row.offsetHeight > 2 * closed,
  contrast: Math.min(...contrasts),
  dark: light(behind(document.body)) < .5, wide: document.documentElement.scrollWidth > innerWidth});
</script>"""


@pytest.fixture
def page():
    target = f"pytest==9\n{UNMET}numpy==1\n"
    upstream = "pytest==7\nnumpy==2\n"
    config = f'{KEEP_PYTEST}\npins.numpy.policy = "follow"'
    plan = planned(
        target, upstream, upstream, config=config, fixed=["yes", "no"], installed_before_upstream=True
    )
    return shown(plan, form="html")


def test_the_page_needs_nothing_else(page):
    assert not re.search(r"<script|<link|<img|src=|url\(", page)


@pytest.mark.parametrize(
    "words",
    [
        pytest.param("fix on 1 of 2 branches", id="how the condition stands"),
        pytest.param(">overrides ours<", id="a word beside each colour"),
        pytest.param("3.13/windows-amd64", id="each cell"),
        pytest.param(f"/up/lib/blob/{HEAD}/ci.txt#L2", id="a link to upstream's lines"),
    ],
)
def test_the_page_shows(page, words):
    assert words in page


def test_what_stands_between_backticks_is_code_and_still_text():
    page = shown(
        planned("six==1\n", "six==2; os_name != '<b>'\n", config='pins.six.policy = "mirror"'), form="html"
    )
    assert "<code>six==2; os_name != &#39;&lt;b&gt;&#39;</code>" in page


@needs("chromium")
@pytest.mark.parametrize("dark", [False, True], ids=["light", "dark"])
def test_in_a_browser_rows_open_and_text_is_readable(tmp_path, page, dark):
    copy = tmp_path / "page.html"
    copy.write_text(re.sub("<meta http-equiv[^>]*>", "", page).replace("</body>", f"{PROBE}</body>"))
    flags = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking"
    flags += " --disable-component-update --disable-sync --window-size=1280,900 --dump-dom"
    flags += f" --blink-settings=preferredColorScheme={0 if dark else 1}"
    if os.geteuid() == 0:
        flags += " --no-sandbox"
    command = ["chromium", *flags.split(), f"--user-data-dir={tmp_path / 'profile'}", copy.as_uri()]
    dom = subprocess.run(command, capture_output=True, text=True, check=True, timeout=120).stdout
    seen = json.loads(re.search(r"<body>(\{.*\})", dom)[1])
    assert seen.pop("contrast") >= 4.5
    assert seen == {"grew": True, "dark": dark, "wide": False}
