"""DeepSpeed's JSON, alone or with the training arguments that fill in its "auto" fields."""

from collections.abc import Iterator
from dataclasses import replace

from bounds.auditing import configs
from bounds.auditing.configs import Config, Draft, departure
from bounds.auditing.departures import Departure, Kind
from bounds.auditing.documents import Document, Field
from bounds.auditing.readers.trainer import Arguments

TOOL = "DeepSpeed"
_MARKERS = ("optimizer.params", "zero_optimization", "train_micro_batch_size_per_gpu", "gradient_clipping")


def recognise(document: Document) -> bool:
    only_type = isinstance(block := document("optimizer").value, dict) and list(block) == ["type"]
    return (only_type or document.has(*_MARKERS)) and not document.has("learning_rate", "optimizer.lr")


def config(get: Document, arguments: Arguments | None) -> Config:
    """As in Hugging Face's Trainer, a block that the DeepSpeed file has replaces the arguments' own."""
    group = arguments.optimizer() if arguments and not get("optimizer") else _optimizer(get, arguments)
    limit = get("gradient_clipping").otherwise(1.0, TOOL)
    departures = list(configs.clipping(arguments.clip() if arguments and limit.is_auto else limit))
    if get("scheduler"):
        departures += _schedule(get)
        peak = _peak(get)
        if peak and not peak.is_auto:
            group = replace(group, fields={**group.fields, "lr": peak})
    elif arguments:
        departures += arguments.schedule()
    else:
        departures.append(Departure(Kind.UNSEEN, "The training script may add a schedule"))
    if get("bf16.bf16_optimizer_states").flag():
        departures.append(departure(Kind.ROUNDING, "16-bit state", get("bf16.bf16_optimizer_states")))
    steps = get("scheduler.params.total_num_steps")
    if arguments is None:
        return Config(TOOL, (group,), tuple(departures), (steps,))
    tool = f"{arguments.tool.name} with {TOOL}"
    return Config(tool, (group,), (*departures, *arguments.model()), (arguments.document("max_steps"), steps))


def _optimizer(get: Document, arguments: Arguments | None) -> Draft:
    name = get("optimizer.type")
    if not name:
        name.refuse("is missing, so the training script picks the optimizer: pass its training arguments too")
    if name.word() not in ("adam", "adamw"):
        configs.refuse_optimizer(name)
    mode = get("optimizer.params.adam_w_mode").otherwise(True, TOOL)
    decoupled = name.word() == "adamw" or mode.flag()
    from_torch = get("optimizer.params.torch_adam").flag()
    found = configs.fields(
        get("optimizer.params.lr"),
        get("optimizer.params.betas").pair(),
        get("optimizer.params.eps"),
        get("optimizer.params.weight_decay"),
        configs.ADAMW if from_torch and decoupled else configs.ADAM,
        TOOL,
    )
    if arguments:
        found = {setting: _fill(found[setting], theirs) for setting, theirs in arguments.fields().items()}
    departures = [] if decoupled else [departure(Kind.COUPLED, "Adam", mode)]
    return Draft(found, (*departures, *variants(get)))


def variants(get: Document) -> Iterator[Departure]:
    """The switches of FusedAdam and of torch's Adam that change the rule."""
    if (amsgrad := get("optimizer.params.amsgrad")).flag():
        yield departure(Kind.AMSGRAD, "AMSGrad", amsgrad)
    if (correction := get("optimizer.params.bias_correction")) and not correction.flag():
        yield departure(Kind.UNCORRECTED, "No bias correction", correction)


def _fill(own: Field, theirs: Field) -> Field:
    if own.is_auto:
        return theirs
    if theirs and not (own.default_of or theirs.default_of) and own.number() != theirs.number():
        cause = f"is {own.text()}, but {theirs.name} is {theirs.text()} in {theirs.file}"
        return replace(own, trouble=f'{cause}: make them agree, or write "auto"')
    return own


def _peak(get: Document) -> Field:
    """A DeepSpeed scheduler sets the lr itself, whatever the optimizer's block says."""
    peak = get("scheduler.params.warmup_max_lr", "scheduler.params.cycle_max_lr")
    return peak.otherwise(1e-3, TOOL) if get("scheduler.type").word() == "warmupdecaylr" else peak


def _schedule(get: Document) -> Iterator[Departure]:
    name = get("scheduler.type")
    if name.word() == "onecycle" and get("scheduler.params.cycle_momentum").otherwise(True, TOOL).flag():
        yield departure(Kind.CHANGED_STATE, "A schedule that cycles momentum", name)
    elif name.word() in ("warmuplr", "warmupdecaylr", "warmupcosinelr", "onecycle"):
        yield departure(Kind.SCHEDULE, "A schedule", name)
    else:
        yield departure(Kind.UNKNOWN_LR, "A schedule", name)
