"""JSON Schemas, generated from the models. `python -m pri_engine.schemas` rewrites schemas/."""

import json
from typing import Any

from pydantic import BaseModel
from pydantic.json_schema import GenerateJsonSchema

from pri_engine.attributes import ATTRIBUTES, qualified_terms
from pri_engine.policy.authoring.case_file import CaseFile
from pri_engine.policy.file import PolicyFile
from pri_engine.records.scores import Score
from pri_engine.request.known import HashesFile
from pri_engine.request.model import DecisionFile, Request
from pri_engine.request.selection import BatchFile, Purge, Selection
from pri_engine.resources import resource_folder

MODELS: dict[str, type[BaseModel]] = {
    "policy.schema.json": PolicyFile,
    "policy-test.schema.json": CaseFile,
    "request.schema.json": Request,
    "scores.schema.json": Score,
    "selection.schema.json": Selection,
    "batch.schema.json": BatchFile,
    "decisions.schema.json": DecisionFile,
    "hashes.schema.json": HashesFile,
    "purge.schema.json": Purge,
}


class _Generator(GenerateJsonSchema):
    def field_title_should_be_set(self, schema: Any) -> bool:
        return False


class _EditorGenerator(_Generator):
    """A key that may be left out is not offered as null: an editor's hints are plainer so."""

    def nullable_schema(self, schema: Any) -> dict[str, Any]:
        return self.generate_inner(schema["schema"])

    def dict_schema(self, schema: Any) -> dict[str, Any]:
        """With `patternProperties` alone, a badly spelt key would go unchecked."""
        result = super().dict_schema(schema)
        for pattern, values in result.pop("patternProperties", {}).items():
            result |= {"propertyNames": {"pattern": pattern}, "additionalProperties": values}
        return result

    def default_schema(self, schema: Any) -> dict[str, Any]:
        return self.generate_inner(schema["schema"])


def schema_text(file_name: str) -> str:
    model = MODELS[file_name]
    generator = (
        _Generator
        if model in (Score, Selection, BatchFile, HashesFile, Purge)
        else _EditorGenerator
    )
    schema = model.model_json_schema(schema_generator=generator)
    _add_completions(schema)
    return json.dumps({"$schema": generator.schema_dialect, **schema}, indent=2) + "\n"


def _add_completions(schema: dict[str, Any]) -> None:
    """Offer the built-in names without refusing a policy's own."""
    terms = [*ATTRIBUTES, *qualified_terms()]
    parts = {name: part.get("properties") for name, part in schema.get("$defs", {}).items()}
    if "AttributeSection" in parts:
        attributes = schema["properties"]["attributes"]
        attributes["properties"] = {a: {"$ref": "#/$defs/AttributeSection"} for a in ATTRIBUTES}
        parts["Allowance"]["attribute"]["examples"] = ATTRIBUTES
        parts["RuleSection"]["when"]["items"]["examples"] = terms
        parts["ConditionSection"]["when"]["items"]["examples"] = terms
    if "PolicyCase" in parts:
        parts["PolicyCase"]["attributes"]["items"]["examples"] = terms


if __name__ == "__main__":
    for name in MODELS:
        (resource_folder("schemas") / name).write_text(schema_text(name), encoding="utf-8")
