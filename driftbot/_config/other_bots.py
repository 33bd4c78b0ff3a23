"""What to write here for the keys that people know from Renovate and Dependabot."""

_COUNTERPARTS = {
    'put `# driftbot: ignore` above the pin, or give it `policy = "keep"` under `pins`': [
        "ignore",
        "ignoredeps",
        "enabled",
    ],
    "a watch takes `exclude`": ["ignorepaths", "excludepaths"],
    "a watch takes `files`": ["directory", "directories", "includepaths", "filematch", "managerfilepatterns"],
    "a watch takes `pins`, by package name or glob": ["packagerules", "allow"],
    "a watch takes `min_age`, in days": ["cooldown", "minimumreleaseage", "stabilitydays"],
    "a watch takes `max_open`": ["openpullrequestslimit", "prconcurrentlimit"],
    "a watch takes `branches`": ["targetbranch", "basebranches", "basebranchpatterns"],
    "a watch takes `[[watch.pattern]]`": ["custommanagers", "regexmanagers"],
    "write `[[watch]]`, with a `name` and `auto = true`": ["updates", "extends", "packageecosystem"],
    "the top level takes `sweep` for `serve`; otherwise your cron says when": ["schedule"],
    "the top level takes `max_new_pull_requests`": ["prhourlylimit"],
    "write `dashboard = true`": ["dependencydashboard"],
    "`[watch.pull_request]` takes `labels`": ["labels", "addlabels"],
    "`[watch.pull_request]` takes `reviewers`": ["reviewers", "assignees"],
    "`[watch.pull_request]` takes `title`": ["commitmessage", "commitmessageprefix", "semanticcommits"],
    "`[watch.pull_request]` takes `branch`": ["branchprefix", "pullrequestbranchname"],
    '`[watch.pull_request]` takes `per = "watch"`': ["groups", "groupname"],
    "`[watch.install_check]` takes `index_url` and `extra_index_urls`": ["registries", "registryurls"],
    "driftbot never merges; turn on GitHub's auto-merge for its pull requests": ["automerge"],
}


def counterpart(key: str) -> str | None:
    plain = key.lower().replace("-", "").replace("_", "")
    return next((advice for advice, keys in _COUNTERPARTS.items() if plain in keys), None)
