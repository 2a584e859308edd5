"""GPT-NeoX's files: DeepSpeed's optimizer block, with the decay and the schedule at the top."""

from dataclasses import replace

from bounds.auditing import configs
from bounds.auditing.configs import Config, Draft, departure
from bounds.auditing.departures import Departure, Kind
from bounds.auditing.documents import Document
from bounds.auditing.readers import deepspeed

TOOL = "GPT-NeoX"
_MARKERS = ("weight_decay", "train_iters", "lr_decay_style", "num_layers", "pipe_parallel_size")
_DEFAULTS = {**configs.ADAM, "lr": None, "weight_decay": 0.1}


def recognise(document: Document) -> bool:
    return document.has("optimizer.params") and document.has(*_MARKERS)


def config(get: Document) -> Config:
    name = get("optimizer.type").otherwise("Adam", TOOL)
    if name.word() not in ("adam", "cpu_adam"):
        configs.refuse_optimizer(name)
    found = configs.fields(
        get("optimizer.params.lr", "lr"),
        get("optimizer.params.betas").pair(),
        get("optimizer.params.eps"),
        get("weight_decay", "optimizer.params.weight_decay"),
        _DEFAULTS,
        TOOL,
    )
    for setting in ("lr", "weight_decay"):
        top, inner = get(setting), get(f"optimizer.params.{setting}")
        if top and inner and top.number() != inner.number():
            found[setting] = replace(top, trouble=f"differs from {inner.name}: keep one")

    departures = [*configs.clipping(get("gradient_clipping").otherwise(1.0, TOOL)), *deepspeed.variants(get)]
    style, warmup = get("lr_decay_style").otherwise("linear", TOOL), get("warmup").otherwise(0.01, TOOL)
    if style.word() != "constant":
        departures.append(departure(Kind.SCHEDULE, "A schedule", style))
    elif warmup.is_positive():
        departures.append(departure(Kind.SCHEDULE, "Warm-up", warmup))
    if get("use_bnb_optimizer").flag():
        departures.append(departure(Kind.QUANTISED, "Low-bit optimizer state", get("use_bnb_optimizer")))
    if get("use_mup").flag():
        departures.append(departure(Kind.UNKNOWN_LR, "Groups with their own lr", get("use_mup")))
    decay = (
        Departure(Kind.EXEMPT, "Biases and norm weights are exempt from decay"),
        Departure(Kind.APEX, "Without Apex, GPT-NeoX can fall back on Adam with L2 decay"),
    )
    return Config(TOOL, (Draft(found, decay),), tuple(departures), (get("train_iters"),))
