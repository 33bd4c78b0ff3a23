"""GraphQL, for the few things that REST cannot do. The types are a part of GitHub's published schema."""

import functools

import graphql

from . import auth
from .forge import Pull, Refused
from .shapes import node_id

NO_COMMIT = "0" * 40
SCHEMA = """
scalar GitObjectID
scalar GitRefname
input RefUpdate { name: GitRefname!, afterOid: GitObjectID!, beforeOid: GitObjectID, force: Boolean = false }
input UpdateRefsInput { repositoryId: ID!, refUpdates: [RefUpdate!]!, clientMutationId: String }
input MarkPullRequestReadyForReviewInput { pullRequestId: ID!, clientMutationId: String }
input ConvertPullRequestToDraftInput { pullRequestId: ID!, clientMutationId: String }
type PullRequest { number: Int!, isDraft: Boolean! }
type UpdateRefsPayload { clientMutationId: String }
type MarkPullRequestReadyForReviewPayload { clientMutationId: String, pullRequest: PullRequest }
type ConvertPullRequestToDraftPayload { clientMutationId: String, pullRequest: PullRequest }
type Query { id: ID! }
type Mutation {
  updateRefs(input: UpdateRefsInput!): UpdateRefsPayload
  convertPullRequestToDraft(input: ConvertPullRequestToDraftInput!): ConvertPullRequestToDraftPayload
  markPullRequestReadyForReview(
    input: MarkPullRequestReadyForReviewInput!
  ): MarkPullRequestReadyForReviewPayload
}
"""


class Failed(Exception):
    """An entry of `errors`, in a reply whose status is 200 all the same."""

    def __init__(self, kind, message):
        super().__init__(message)
        self.kind = kind


@functools.cache
def schema():
    return graphql.build_schema(SCHEMA)


def answer(gh, token, body):
    if not token:
        raise Refused(401, "This endpoint requires you to be authenticated.", general=True)
    result = graphql.graphql_sync(
        schema(), body["query"], Mutations(gh, token), variable_values=body.get("variables")
    )
    errors = []
    for error in result.errors or ():
        if not isinstance(error.original_error, Failed):
            raise error
        errors.append({"type": error.original_error.kind, "message": error.message, "path": error.path})
    return {"data": result.data} | ({"errors": errors} if errors else {})


def unknown_node(key):
    return Failed("NOT_FOUND", f"Could not resolve to a node with the global id of '{key}'")


class Mutations:
    def __init__(self, gh, token):
        self.gh, self.host, self.token = gh, gh.host, token

    def require(self, repo, permission):
        try:
            auth.check_address(self.gh, self.token, repo)
            auth.require(self.gh, self.token, repo, [permission], "write")
        except Refused as refusal:
            raise Failed("FORBIDDEN", refusal.body["message"]) from None
        if not self.token.owner and not self.gh.account(self.token.login).can_push:
            raise Failed("FORBIDDEN", f"{self.token.login} does not have the correct permissions")

    def updateRefs(self, _info, input):
        """If one update is refused, none is made."""
        key = input["repositoryId"]
        repo = next((name for name in self.host.names() if node_id(name) == key), None)
        if not repo:
            raise unknown_node(key)
        self.require(repo, "contents")
        for update in input["refUpdates"]:
            self.check(repo, update)
        for update in input["refUpdates"]:
            where = f"{repo}@{update['name'].removeprefix('refs/heads/')}"
            if update["afterOid"] == NO_COMMIT:
                self.host.delete_branch(where, self.token.login)
            else:
                self.host.branch(where, update["afterOid"], self.token.login)
        return {"clientMutationId": input.get("clientMutationId")}

    def check(self, repo, update):
        """GitHub does not document the words of these refusals, so nothing may depend on them."""
        name, after = update["name"], update["afterOid"]
        if not name.startswith("refs/heads/"):
            raise Failed("UNPROCESSABLE", f"{name} is not a fully qualified branch name")
        branch = name.removeprefix("refs/heads/")
        current = self.host.head(f"{repo}@{branch}")
        if update.get("beforeOid") not in (None, current or NO_COMMIT):
            raise Failed("UNPROCESSABLE", f"{name} does not point to {update['beforeOid']}")
        if after == NO_COMMIT:
            return
        if not self.host.has(repo, after, "commit"):
            raise Failed("UNPROCESSABLE", "Object does not exist")
        if not current and not self.gh.allows_branch(branch):
            raise Failed("UNPROCESSABLE", "Reference update failed")
        if current and (cause := self.gh.why_not_move(repo, current, after, update["force"])):
            raise Failed("UNPROCESSABLE", cause)

    def open_pull(self, key):
        pull = next((item for item in self.gh.items if node_id(item.id) == key), None)
        if not isinstance(pull, Pull):
            raise unknown_node(key)
        self.require(pull.repo, "pull_requests")
        self.require(pull.repo, "contents")  # GitHub wants this too, although nothing is committed.
        if pull.state != "open":
            raise Failed("UNPROCESSABLE", "Pull request is closed")
        return pull

    def convertPullRequestToDraft(self, _info, input):
        pull = self.open_pull(input["pullRequestId"])
        pull.draft = True
        shape = {"number": pull.number, "isDraft": pull.draft}
        return {"clientMutationId": input.get("clientMutationId"), "pullRequest": shape}

    def markPullRequestReadyForReview(self, _info, input):
        pull = self.open_pull(input["pullRequestId"])
        self.gh.mark_ready(pull, self.token.login)
        shape = {"number": pull.number, "isDraft": pull.draft}
        return {"clientMutationId": input.get("clientMutationId"), "pullRequest": shape}
