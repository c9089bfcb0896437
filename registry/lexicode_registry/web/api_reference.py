"""The API's page: each route with its parameters, its body and its answer, as examples from the OpenAPI document."""

import json
import shlex
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from fastapi import APIRouter, Response

from lexicode_registry.web.rendering import address
from lexicode_registry.web.visits import Visiting

router = APIRouter()

Schema = Mapping[str, Any]

_BLANKS: dict[str, object] = {"string": "…", "integer": 1, "number": 1.0, "boolean": False, "object": {}}


class Property(NamedTuple):
    name: str
    required: bool
    description: str


class Route(NamedTuple):
    method: str
    path: str
    summary: str
    needs_token: bool
    parameters: list[Property]
    body: list[Property]
    command: str
    answer: str


@router.get("/docs")
def api_page(visit: Visiting) -> Response:
    api = visit.request.app.openapi()
    document = _Document(api, str(visit.request.base_url).rstrip("/"))
    return visit.render(
        "api.html", description=api["info"]["description"], routes=[*document.routes()], ops=document.ops()
    )


class _Document:
    def __init__(self, api: Schema, origin: str) -> None:
        self._api, self._origin = api, origin

    def routes(self) -> Iterator[Route]:
        for path, operations in self._api["paths"].items():
            for method, operation in operations.items():
                body = next(iter(operation.get("requestBody", {}).get("content", {}).values()), None)
                answered = next(iter(operation["responses"].values())).get("content", {}).get("application/json")
                yield Route(
                    method.upper(),
                    path,
                    operation["summary"],
                    "security" in operation,
                    [self._member(p["name"], p["required"], p["schema"]) for p in operation.get("parameters", ())],
                    self._members(body["schema"]) if body else [],
                    self._command(method.upper(), path, operation, body),
                    json.dumps(self._example(answered["schema"]), indent=1, ensure_ascii=False) if answered else "",
                )

    def ops(self) -> dict[str, list[Property]]:
        """The members of each kind of change."""
        kinds = self._api["components"]["schemas"]["Draft"]["properties"]["changes"]["items"]["discriminator"][
            "mapping"
        ]
        return {op: [m for m in self._members({"$ref": ref}) if m.name != "op"] for op, ref in kinds.items()}

    def _command(self, method: str, path: str, operation: Schema, body: Schema | None) -> str:
        given = {
            p["name"]: p["schema"]["examples"][0] for p in operation.get("parameters", ()) if "examples" in p["schema"]
        }
        query = {name: value for name, value in given.items() if f"{{{name}}}" not in path and name != "release"}
        parts = [f"curl {shlex.quote(self._origin + address(path.format_map(given), **query))}"]
        if method != "GET":
            parts[0] += f" --request {method}"
        if "security" in operation:
            parts.append('--header "Authorization: Bearer $LEXICODE_TOKEN"')
        if body and "example" in body:
            parts.append(f"--data-binary {shlex.quote(body['example'])}")
        elif body:
            parts.append(f"--json {shlex.quote(json.dumps(self._example(body['schema'], sent=True), indent=1))}")
        return " \\\n  ".join(parts)

    def _members(self, schema: Schema) -> list[Property]:
        resolved = self._resolved(schema)
        required = resolved.get("required", ())
        return [self._member(name, name in required, own) for name, own in resolved.get("properties", {}).items()]

    def _member(self, name: str, required: bool, schema: Schema) -> Property:
        resolved = self._resolved(schema)
        told = " or ".join(resolved["enum"]) if "enum" in resolved else resolved.get("type", "")
        return Property(name, required, ". ".join(filter(None, (told, schema.get("description", "").replace("`", "")))))

    def _example(self, schema: Schema, *, sent: bool = False) -> object:
        """Of what is sent, only the members that are needed or have an example."""
        resolved = self._resolved(schema)
        if examples := schema.get("examples") or resolved.get("examples") or resolved.get("enum"):
            return examples[0]
        if resolved.get("type") == "array":
            return [self._example(resolved["items"], sent=sent)]
        if resolved.get("format") == "date-time":
            return "2026-01-31T12:00:00Z"
        if "properties" not in resolved:
            return _BLANKS.get(resolved.get("type", ""))
        return {
            name: self._example(own, sent=sent)
            for name, own in resolved["properties"].items()
            if not sent or name in resolved.get("required", ()) or "examples" in own
        }

    def _resolved(self, schema: Schema) -> Schema:
        """Of a choice, the first."""
        if "$ref" in schema:
            return self._resolved(self._api["components"]["schemas"][schema["$ref"].rpartition("/")[2]])
        choices = schema.get("anyOf") or schema.get("oneOf")
        return self._resolved(choices[0]) if choices else schema
