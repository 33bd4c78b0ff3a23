"""Which Python and platform a log is from. No I/O."""

import re

_PYTHON = re.compile(
    r"(?:platform \w+ -- Python |Using C?Python |Successfully set up CPython \(|Python version: "
    r"|Requirement already satisfied: .*[/\\]python)(3\.\d{1,2}t?)(?!\d)"
)
_WHEEL = re.compile(r"(?:Downloading|Using cached) \S+-cp3\d+-cp3(\d{1,2}t?)-(\S+)\.whl")
_IMAGE = re.compile(r"Image: (\S+)")
# The first that fits counts. None stands for a platform that driftbot does not know.
_PLATFORMS = {
    r"linux.*aarch64|ubuntu.*arm": "linux-aarch64",
    r"linux.*x86_64|ubuntu": "linux-x86_64",
    r"win.*arm": None,
    r"win_amd64|windows": "windows-amd64",
    r"macos.*arm64": "macos-arm64",
}


class RunnerFacts:
    """Takes a log line by line. The last statement counts."""

    def __init__(self) -> None:
        self.python: str | None = None
        self.platform: str | None = None

    def read(self, text: str) -> None:
        if found := _PYTHON.match(text):
            # Most statements cannot tell a free-threaded build.
            if self.python != f"{found[1]}t":
                self.python = found[1]
        elif wheel := _WHEEL.match(text):
            self.python = f"3.{wheel[1]}"
            self._note_platform(wheel[2])
        elif image := _IMAGE.fullmatch(text):
            self._note_platform(image[1])

    def _note_platform(self, name: str) -> None:
        for pattern, platform in _PLATFORMS.items():
            if re.search(pattern, name):
                self.platform = platform
                return
