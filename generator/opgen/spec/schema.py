"""The spec's JSON Schema, for editors."""

import json
from pathlib import Path

from opgen.spec.model import Spec

# Deriving the schema would slow every `opgen new`, so it is stored too. After changing a model, write it again with
# `opgen schema`; a test compares the two.
SCHEMA = Path(__file__).with_name("schema.json")


def schema_text() -> str:
    schema = Spec.model_json_schema()
    # The models also take a bare name for a SoC, and one word or a comma list for a list of names.
    socs = schema["properties"]["socs"]
    socs["items"] = {"anyOf": [{"type": "string"}, socs["items"]]}
    for row in (
        socs,
        *(schema["$defs"][model]["properties"][key] for model in ("Input", "Output") for key in ("dtypes", "formats")),
    ):
        row["type"] = ["array", "string"]
    schema["properties"]["opgen"]["type"] = "integer"
    text = json.dumps({"$schema": "https://json-schema.org/draft/2020-12/schema", **schema}, indent=1)
    return text.replace('"minLength": 1', '"minItems": 1') + "\n"  # only lists have one; Pydantic's versions differ
