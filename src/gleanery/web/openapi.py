"""The API is described from the records that it really reads and writes, as OpenAPI and as a page."""

from typing import Any

from fastapi import APIRouter, Request, Response
from msgspec import json

from gleanery.web.parameters import Parameters
from gleanery.web.problems import Problem
from gleanery.web.rendering import as_json, base_of, render

Schema = dict[str, Any]

router = APIRouter()
_components: Schema = {}


def operation(reply: type, *shapes: type[Parameters]) -> Schema:
    """The `openapi_extra` of a route: FastAPI cannot see into msgspec records."""
    (answer, problem), components = json.schema_components([reply, Problem], ref_template="#/components/schemas/{name}")
    _components.update(components)
    return {
        "parameters": [parameter for shape in shapes for parameter in _parameters(shape)],
        "responses": {
            "200": {"description": "The answer", "content": {"application/json": {"schema": answer}}},
            "default": {"description": "A refusal", "content": {"application/json": {"schema": problem}}},
        },
    }


@router.get("/openapi.json")
async def specification(request: Request) -> Response:
    return as_json(_specification(request))


@router.get("/docs")
async def documentation(request: Request) -> Response:
    return render(request, "docs.html", specification=_specification(request))


def _specification(request: Request) -> Schema:
    return {
        **request.app.openapi(),
        "servers": [{"url": base_of(request) or "/"}],
        "components": {"schemas": _components},
    }


def _parameters(shape: type[Parameters]) -> list[Schema]:
    record = json.schema_components([shape])[1][shape.__name__]
    return [
        {
            "name": name,
            "in": "query",
            "required": name in record["required"],
            "description": schema.pop("description"),
            "schema": schema,
        }
        for name, schema in record["properties"].items()
    ]
