"""Prints what dbt's YAML loader makes of each text in a JSON file: its repr, or null if it is refused."""

import json
import sys
from typing import Optional

import yaml


def load(text: str) -> Optional[str]:
    try:
        return repr(yaml.load(text, Loader=yaml.CSafeLoader))
    except (yaml.YAMLError, ValueError, LookupError, AttributeError):
        return None


with open(sys.argv[1], encoding="utf-8") as file:
    json.dump([load(text) for text in json.load(file)], sys.stdout)
