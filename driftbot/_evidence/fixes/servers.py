"""Which addresses lead to the GitHub server."""

import re
from urllib.parse import urlsplit

_PUBLIC_HOSTS = ("github.com", "www.github.com", "redirect.github.com")


def is_github(host: str, server_url: str) -> bool:
    """Another forge may have a repository of the same name, and that is not the one that the API tells of."""
    return host.lower() in (*_PUBLIC_HOSTS, urlsplit(server_url).netloc.lower())


def leads_into(address: str, repo: str, server_url: str) -> bool:
    """Whether the address is the repository's, or that of one of its pages."""
    found = re.match(rf"[\w+]+://([^/]+)/{re.escape(repo)}(\.git)?([/#?]|$)", address, re.IGNORECASE)
    return found is not None and is_github(found[1], server_url)
