import json
import os
import re
import subprocess

import pytest

from tests import therock
from tests.tools import needs
from tests.world import ROOT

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
def page(world, index):
    therock.populate(world.host)
    therock.publish(index)
    world.env |= world.github.env(http_git=True)
    return world.cli("plan", "--config", ROOT / "config/therock.toml", "--format", "html").stdout


def test_the_page_is_self_contained_and_labelled(world, page):
    assert not re.search(r"<script|<link|<img|src=|url\(", page)
    assert "fix on 1 of 4 branches" in page
    assert ">overrides ours<" in page
    assert "3.14/windows-amd64" in page
    assert f"/blob/{world.host.head(therock.NIGHTLY)}/{therock.UPSTREAM}#L1-L2" in page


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
