"""Works out what someone means when they change a form that already holds a workload."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from sizing import catalogue, pasted
from sizing.choices import (
    INFERENCE_SOFTWARE,
    QUANTISED,
    TRAINING_OFFLOADS,
    TRAINING_SOFTWARE,
    Offload,
    Task,
)
from sizing.pasted import FROM_MODEL_CONFIG
from sizing.workload import Workload, parse_workload
from workshop.errors import Invalid

Values = Mapping[str, object]

# A recipe says these about its own software only.
_FROM_RECIPE = ("chunked_loss", "quantised_experts", "trains_embeddings")
_ONLY_FOR_TRAINING = (
    *("optimizer", "grad_accumulation", "grad_checkpointing", "lora_rank", "objective", "images"),
    *_FROM_RECIPE,
)


def suits(offload: object, task: object) -> bool:
    if offload == Offload.LAYERS:
        return task in (Task.INFERENCE, Task.OTHER)
    return offload not in TRAINING_OFFLOADS or task != Task.INFERENCE


def revise(before: Values | None, now: Values, config: str) -> Workload:
    """What was just typed wins over the config, and the config wins over what is left from before.

    `before` is what the form held when it was drawn. Without it, nothing counts as just typed.
    """
    before = now if before is None else before
    changed = {name for name in {*before, *now} if before.get(name) != now.get(name)}
    typed = {name: value for name, value in now.items() if name in changed}
    read = pasted.read_config(config) if config.strip() else {}
    outdated = _outdated(before, typed, changed, read)
    left = {name: value for name, value in now.items() if name not in changed | outdated}
    if read:
        given = parse_workload(typed)
        if pasted.is_another_model(given, read):
            why = "The config is for another model than this. Which do you mean? Clear the other."
            raise Invalid({"model" if given.model else "params_b": why})
        if left.get("precision") in QUANTISED and read.get("precision") not in QUANTISED:
            # A DeepSpeed file's bf16 is the precision of the arithmetic.
            read.pop("precision", None)
        typed = pasted.merge(given, read).as_dict()
    given_now = left | typed
    if task := given_now.get("task"):
        meaningless = _ONLY_FOR_TRAINING if task == Task.INFERENCE else ("kv_cache",)
        given_now = {name: value for name, value in given_now.items() if name not in meaningless}
    workload = parse_workload(given_now)
    # "Don't know" about offload is an answer only beside a job that can be sized.
    rest = replace(workload, offload=None)
    is_sized = rest.declared and rest.task is not Task.OTHER
    if workload.offload in (None, Offload.AUTO):
        return replace(workload, offload=Offload.AUTO) if is_sized else rest
    return workload


def _outdated(before: Values, typed: Values, changed: set[str], read: Values) -> set[str]:
    """The fields that were true only of an earlier model or an earlier job."""
    if "software" in read:
        return set(before)
    outdated = {*_of_the_last_model(before, typed, changed, read), *_of_the_last_job(before, typed)}
    if "software" in changed:
        outdated |= set(_FROM_RECIPE)
    if "precision" in changed:
        outdated.add("bits_per_weight")
    # A precision that stood beside a figure in bits came from the same config.
    if "bits_per_weight" in changed or ("bits_per_weight" in outdated & before.keys()):
        outdated.add("precision")
    return outdated


def _of_the_last_model(
    before: Values, typed: Values, changed: set[str], read: Values
) -> Iterator[str]:
    if read.keys() & {"params_b", "kind", "model"}:
        yield from ("model", "params_b", *FROM_MODEL_CONFIG)
    elif "model" in changed:
        yield from FROM_MODEL_CONFIG
        if "layers" in before or catalogue.BUILT_IN.look_up(str(typed.get("model", ""))).sizes_b:
            yield "params_b"
    elif "params_b" in changed:
        # A size alone does not make an image model into a language model.
        yield from (name for name in FROM_MODEL_CONFIG if name != "kind")


def _of_the_last_job(before: Values, typed: Values) -> Iterator[str]:
    """What is left in its box is sized, unless it can mean nothing for the new task."""
    old, new = before.get("task"), typed.get("task")
    if not (old and new):
        return
    if old == Task.QLORA and "bits_per_weight" not in before:
        # The 4 bits were part of the method. `workload.js` empties the box as the task changes.
        yield "precision"
    if not suits(before.get("offload"), new):
        yield "offload"
    will_run = new == Task.INFERENCE
    if before.get("software") in (TRAINING_SOFTWARE if will_run else INFERENCE_SOFTWARE):
        yield "software"
