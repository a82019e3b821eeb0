"""A workload among the options that a web shop's product page asked for."""

import re
from collections.abc import Mapping
from typing import Any

from sizing.workload import FIELDS, parse_workload
from workshop.errors import Invalid

_OTHER_LABELS = {
    "model": ["model name", "which model", "llm"],
    "params_b": ["model size", "params", "parameters", "parameter count", "model size b"],
    "task": ["use", "use case", "workload"],
    "optimizer": ["optimiser"],
    "offload": ["offloading", "cpu offload"],
    "seq_len": ["sequence length", "context", "context length"],
    "batch_size": ["batch"],
    "grad_checkpointing": ["gradient checkpointing"],
}


def _squash(label: str) -> str:
    return re.sub(r"[\W_]", "", label.casefold())


_FIELD_OF = {
    _squash(f"{prefix}{label}"): name
    for name in FIELDS
    for label in (name, *_OTHER_LABELS.get(name, []))
    for prefix in ("", "workload")
}


def read_properties(properties: Mapping[str, str]) -> tuple[dict[str, Any], dict[str, str]]:
    """The workload, and the other options.

    Half a workload would be assessed as if it were whole, so one bad answer leaves it undeclared.
    """
    rest = {label: value for label, value in properties.items() if _squash(label) not in _FIELD_OF}
    given = {_FIELD_OF[_squash(k)]: value for k, value in properties.items() if k not in rest}
    try:
        return parse_workload(given).as_dict(), rest
    except Invalid as error:
        return {}, {**properties, "Workload not read": str(error)}
