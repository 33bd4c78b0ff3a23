"""Checks requests and replies against GitHub's own description of its REST API."""

import functools
import json
import os
import re
import threading
from pathlib import Path

from jsonschema import Draft7Validator
from jsonschema.exceptions import best_match

# Read at import, so that a test may clear the product's variables from the environment.
NODE_MODULES = Path(folder).resolve() if (folder := os.environ.get("DRIFTBOT_TEST_NODE")) else None
KEYWORDS = {"type", "enum", "required", "pattern", "minimum", "maximum"}
KEYWORDS |= {bound + what for bound in ("min", "max") for what in ("Length", "Items", "Properties")}


@functools.cache
def description():
    """None when the Node packages are not in use."""
    return NODE_MODULES and Description(NODE_MODULES / "@octokit/openapi/generated/api.github.com.json")


class Description:
    def __init__(self, path):
        self.document = json.loads(path.read_bytes())
        self.converted = {}
        self.sound = set()
        self.lock = threading.Lock()

    def follow(self, node):
        while "$ref" in node:
            node = functools.reduce(dict.get, node["$ref"].split("/")[1:], self.document)
        return node

    def convert(self, schema):
        """Plain JSON Schema from OpenAPI 3.0's, with references resolved and `nullable` spelled out."""
        schema = self.follow(schema)
        if id(schema) in self.converted:
            return self.converted[id(schema)]
        plain = {key: schema[key] for key in schema.keys() & KEYWORDS}
        result = {"if": {"type": "null"}, "else": plain} if schema.get("nullable") else plain
        self.converted[id(schema)] = result
        for key, value in schema.items():
            if key == "properties":
                plain[key] = {name: self.convert(part) for name, part in value.items()}
            elif key in ("allOf", "anyOf", "oneOf"):
                plain[key] = [self.convert(part) for part in value]
            elif key in ("items", "additionalProperties"):
                plain[key] = self.convert(value) if isinstance(value, dict) else value
        return result

    def mismatches(self, what, schema, value):
        with self.lock:
            schema = self.convert(schema)
        for error in Draft7Validator(schema).iter_errors(value):
            error = best_match([error])
            yield f"{what} at {error.json_path}: {error.message[-300:]}"

    def body_schema(self, node):
        return self.follow(node).get("content", {}).get("application/json", {}).get("schema")

    def check_request(self, route, request):
        operation = self.document["paths"].get(route.template, {}).get(route.method.lower())
        if not operation:
            yield "GitHub has no such route"
            return
        parameters = map(self.follow, operation.get("parameters", []))
        known = {p["name"]: p["schema"] for p in parameters if p["in"] == "query"}
        for name, value in request.query.items():
            if name not in known:
                yield f"GitHub has no query parameter {name}"
                continue
            numeric = self.follow(known[name]).get("type") == "integer" and re.fullmatch(r"-?\d+", value)
            yield from self.mismatches(
                f"query parameter {name}", known[name], int(value) if numeric else value
            )
        wanted = self.follow(operation.get("requestBody", {}))
        body = request.body
        if isinstance(body, list) and route.template.endswith("/labels"):
            # PyGithub sends a bare array, which the description allows in its prose but not in its schema.
            body = {"labels": body}
        if body is None:
            if wanted.get("required"):
                yield "the request has no body"
        elif schema := self.body_schema(wanted):
            yield from self.mismatches("request", schema, body)
            # GitHub ignores a misspelt field, so the description does not forbid one.
            if (fields := self.follow(schema).get("properties")) and isinstance(body, dict):
                yield from (f"GitHub has no request field {name}" for name in body.keys() - fields)
        else:
            yield "GitHub takes no body here"

    def check_reply(self, route, status, body, general=False):
        replies = (
            self.document["paths"].get(route.template, {}).get(route.method.lower(), {}).get("responses", {})
        )
        if str(status) not in replies:
            if not general:
                yield f"status {status} is not documented"
        elif (schema := self.body_schema(replies[str(status)])) and not isinstance(body, bytes):
            # Checking is slow, and most replies differ from an earlier one only in ids, dates and ports.
            key = id(schema), re.sub(r"[0-9a-f]{40}|\d+", "0", json.dumps(body))
            if key in self.sound:
                return
            found = list(self.mismatches(f"reply {status}", schema, body))
            if not found:
                self.sound.add(key)
            yield from found
