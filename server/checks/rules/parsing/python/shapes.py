"""Says what shapes the installed dbt's dataclasses demand of YAML and of configs. It reads no project."""

from __future__ import annotations

import importlib
from typing import Any

# dbt 1.4's modules import each other in a circle, which only some of them can enter.
import dbt.exceptions
from dbt.contracts.graph import unparsed
from dbt.contracts.graph.model_config import get_config_for
from dbt.contracts.project import PackageConfig, Project
from dbt.contracts.selection import SelectorFile
from dbt.node_types import NodeType

Shape = dict[str, Any]

ENTRY_CLASSES = {
    "models": "UnparsedModelUpdate UnparsedNodeUpdate",
    "seeds": "UnparsedNodeUpdate",
    "snapshots": "UnparsedNodeUpdate",
    "analyses": "UnparsedAnalysisUpdate",
    "macros": "UnparsedMacroUpdate",
    "functions": "UnparsedFunctionUpdate",
    "sources": "UnparsedSourceDefinition",
    "source overrides": "SourcePatch",
    "exposures": "UnparsedExposure",
    "groups": "UnparsedGroup",
    "metrics": "UnparsedMetric",
    "metrics without type_params": "UnparsedMetricV2",
    "semantic_models": "UnparsedSemanticModel",
    "saved_queries": "UnparsedSavedQuery",
    "unit_tests": "UnparsedUnitTest",
}

# dbt fills these in before it validates an entry.
FILLED_IN = {"original_file_path", "yaml_key", "package_name", "path"}

# These fields are declared as text, and the parser then looks each up in an enum.
ENUM_FIELDS = {
    "UnparsedColumn": {"granularity": "TimeGranularity", "dimension": "DimensionType", "entity": "EntityType"},
    "UnparsedColumnEntityV2": {"type": "EntityType"},
    "UnparsedConversionTypeParams": {"calculation": "ConversionCalculationType"},
    "UnparsedDimension": {"type": "DimensionType"},
    "UnparsedDimensionTypeParams": {"time_granularity": "TimeGranularity"},
    "UnparsedDimensionV2": {"type": "DimensionType"},
    "UnparsedEntity": {"type": "EntityType"},
    "UnparsedMeasure": {"agg": "AggregationType"},
    "UnparsedMetric": {"type": "MetricType"},
    "UnparsedMetricTypeParams": {"grain_to_date": "TimeGranularity"},
    "UnparsedNonAdditiveDimension": {"window_choice": "AggregationType"},
}


def answer(_question: None) -> dict[str, Any]:
    entries = {}
    for section, names in ENTRY_CLASSES.items():
        classes = [getattr(unparsed, name) for name in names.split() if hasattr(unparsed, name)]
        if classes:
            shape = entries[section] = shape_of(classes[0])
            shape["required"] = [key for key in shape.get("required", []) if key not in FILLED_IN]
    constraint_type = find("ConstraintType", "dbt_common.contracts.constraints")
    return {
        "entries": entries,
        "configs": {kind.value: shape_of(get_config_for(kind)) for kind in NodeType if kind.value in CONFIGURED},
        "project": shape_of(Project),
        "packages": shape_of(PackageConfig),
        "selectors": shape_of(SelectorFile),
        "convertsToText": converts_to_text(),
        "constraintTypes": [member.value for member in constraint_type or []],
        "colors": find("HTML_COLORS", "dbt.artifacts.utils.validation", "dbt.contracts.graph.utils") or [],
        "reservedProjectNames": sorted(find("BANNED_PROJECT_NAMES", "dbt.contracts.project") or []),
    }


CONFIGURED = (
    "model seed snapshot analysis test function source exposure metric semantic_model saved_query unit_test"
).split()


def shape_of(cls: Any) -> Shape:
    schema = cls.json_schema()
    return simplified(schema, schema.get("definitions", {}))


def simplified(schema: Shape, definitions: dict[str, Shape]) -> Shape:
    """Keeps the keywords that we check, with references filled in. A keyword left out only loosens a shape."""
    if "$ref" in schema:
        return simplified(definitions.get(schema["$ref"].split("/")[-1], {}), definitions)
    shape = {key: schema[key] for key in ("enum", "pattern", "required") if schema.get(key)}
    if isinstance(schema.get("type"), str):
        shape["type"] = schema["type"]
    if "propertyNames" in schema:
        shape["hasTextKeys"] = True
    if isinstance(schema.get("items"), dict):
        shape["items"] = simplified(schema["items"], definitions)
    if choices := schema.get("anyOf") or schema.get("oneOf"):
        shape["anyOf"] = [simplified(choice, definitions) for choice in choices]
    if "properties" in schema:
        shape["properties"] = {key: simplified(each, definitions) for key, each in schema["properties"].items()}
    others = schema.get("additionalProperties", True)
    if others is not True:
        shape["additionalProperties"] = others if others is False else simplified(others, definitions)
    for key, name in ENUM_FIELDS.get(schema.get("title", ""), {}).items():
        enum = find(name, "dbt_semantic_interfaces.type_enums", "metricflow_semantic_interfaces.type_enums")
        field = shape["properties"].get(key, {})
        for choice in field.get("anyOf", [field]):
            if enum and choice.get("type") == "string":
                # An empty text is left to dbt, which takes it for a missing value in some of these fields.
                choice.update(enum=[member.value for member in enum], isLookedUp=True)
    return shape


def converts_to_text() -> bool:
    """Whether a config that wants text takes any value and converts it, as newer versions of mashumaro do."""
    return get_config_for(NodeType.Model).from_dict({"materialized": 1}).materialized == "1"


def find(name: str, *modules: str) -> Any:
    """A name from the first of these modules that has it. dbt moves them between versions."""
    for module in modules:
        try:
            return getattr(importlib.import_module(module), name)
        except (ImportError, AttributeError):
            continue
    return None
