"""Runs the validator that dbt runs on its semantic manifest, on entries as they stand in YAML."""

from __future__ import annotations

import importlib
from typing import Any

Entry = dict[str, Any]

RELATION = {"alias": "model", "schema_name": "schema"}
GRANULARITIES = "nanosecond microsecond millisecond second minute hour day week month quarter year".split()


def answer(question: dict[str, Any]) -> list[dict[str, str]]:
    def load(module: str) -> Any:
        return importlib.import_module(f"{question['library']}.{module}")

    metrics = {metric["name"]: metric for metric in question["metrics"]}
    for metric in question["metrics"]:
        complete_metric(metric)
    for metric in question["metrics"]:
        metric["type_params"]["input_measures"] = input_measures(metric, metrics)
    metric_class = load("implementations.metric").PydanticMetric
    model_class = load("implementations.semantic_model").PydanticSemanticModel
    query_class = load("implementations.saved_query").PydanticSavedQuery
    spines = [{**spine, "node_relation": RELATION} for spine in question["timeSpines"]]
    manifest = load("implementations.semantic_manifest").PydanticSemanticManifest(
        metrics=[metric_class.parse_obj(metric) for metric in question["metrics"]],
        semantic_models=[
            model_class.parse_obj({**model, "node_relation": RELATION}) for model in question["semanticModels"]
        ],
        saved_queries=[query_class.parse_obj(query) for query in question["savedQueries"]],
        project_configuration={"time_spines": spines, "time_spine_table_configurations": []},
    )
    # The validator's own constructor makes a pool of processes, which it does not need here.
    rules = load("validations.semantic_manifest_validator").SemanticManifestValidator.DEFAULT_RULES
    issues = [issue for rule in rules for issue in rule.validate_manifest(manifest)]
    return [describe(issue) for issue in issues if issue.level.name == "ERROR"]


def complete_metric(metric: Entry) -> None:
    """Gives a metric the form that dbt's parser gives it."""
    parameters = metric["type_params"]
    metric["type"] = metric["type"].lower()
    cumulative = parameters.pop("cumulative_type_params", None) or {}
    if metric["type"] == "cumulative":
        for key in ("window", "grain_to_date"):
            cumulative[key] = cumulative.get(key) or parameters.get(key)
        parameters["cumulative_type_params"] = cumulative
    conversion = parameters.get("conversion_type_params") or {}
    parameters["metrics"] = [named(each) for each in parameters.get("metrics") or []]
    ratio = {key: named(parameters[key]) for key in ("numerator", "denominator") if parameters.get(key)}
    parameters.update(ratio)
    for owner in [parameters, cumulative, conversion, *parameters["metrics"], *ratio.values()]:
        for key in ("window", "offset_window"):
            if owner.get(key):
                count, unit = owner[key].lower().split(" ")
                owner[key] = f"{count} {unit[:-1] if unit[:-1] in GRANULARITIES and unit[-1] == 's' else unit}"


def input_measures(metric: Entry, metrics: dict[str, Entry]) -> list[Entry]:
    parameters = metric["type_params"]
    if metric["type"] == "conversion":
        conversion = parameters["conversion_type_params"]
        found = [named(conversion[key]) for key in ("base_measure", "conversion_measure")]
    elif metric["type"] in ("derived", "ratio"):
        is_ratio = metric["type"] == "ratio"
        inputs = [parameters["numerator"], parameters["denominator"]] if is_ratio else parameters["metrics"]
        found = [measure for each in inputs for measure in input_measures(metrics[named(each)["name"]], metrics)]
    else:
        found = [named(parameters["measure"])]
    return [measure for index, measure in enumerate(found) if measure not in found[:index]]


def named(value: Entry | str) -> Entry:
    return {"name": value} if isinstance(value, str) else value


def describe(issue: Any) -> dict[str, str]:
    """The message, and the names that the issue's context holds, whichever kind of context it is."""
    names = {}
    for key, value in (issue.context.dict() if issue.context else {}).items():
        names.update(value if isinstance(value, dict) else getattr(value, "__dict__", {key: value}))
    owner = names.get("metric_name") or names.get("semantic_model_name") or names.get("object_name") or ""
    kind = "metric" if "metric_name" in names else "semantic_model" if "semantic_model_name" in names else ""
    return {"message": issue.message, "kind": kind, "owner": owner, "element": names.get("element_name", "")}
