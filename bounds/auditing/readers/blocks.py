"""A nested `optimizer:` block, as torchtune, Hydra and Lightning write it, and files of no known tool."""

from collections.abc import Iterator, Mapping

from bounds.auditing import configs
from bounds.auditing.configs import Config, Draft, departure
from bounds.auditing.departures import Departure, Kind
from bounds.auditing.documents import Document, Field
from bounds.auditing.readers import classes

_TOOLS = {"_component_": "torchtune", "_target_": "Hydra", "class_path": "Lightning"}
_BARE_NAMES = {"": classes.Known({}), "adamw": classes.Known({}), "adam": classes.Known({}, decoupled=False)}
_CLIPS = (
    "clip_grad_norm",
    "max_grad_norm",
    "grad_clip",
    "gradient_clip",
    "gradient_clipping",
    "gradient_clip_val",
)
_SCHEDULES = ("lr_scheduler", "scheduler", "lr_scheduler_type", "decay_lr")
_NO_SCHEDULE = ("", "constant", "false", "none")
_WARMUPS = ("warmup_steps", "warmup_iters", "warmup_ratio")


def is_nested(document: Document) -> bool:
    return isinstance(document("optimizer").value, Mapping)


def is_plain(document: Document) -> bool:
    return document.has("lr", "learning_rate")


def config(get: Document) -> Config:
    """Only a class that is named in full has defaults. Otherwise the file must give every setting."""
    block = "optimizer." if is_nested(get) else ""  # Hydra also keeps an optimizer in a file of its own
    path = get(*(block + key for key in _TOOLS))
    name = path or (get("optimizer.name", "optimizer.type") if block else get("optimizer", "optim"))
    known = classes.find(name.text()) or (None if path else _BARE_NAMES.get(name.text().lower()))
    if known is None:
        configs.refuse_optimizer(name)
    prefix = f"{block}init_args." if get(f"{block}init_args") else block

    def field(*names: str) -> Field:
        return get(*(prefix + name for name in names), *(() if path else names))

    betas = field("betas", "adam_betas").pair()
    if field("beta1", "beta_1", "adam_beta1", "beta2", "beta_2", "adam_beta2") and not betas[0]:
        betas = field("beta1", "beta_1", "adam_beta1"), field("beta2", "beta_2", "adam_beta2")
    found = configs.fields(
        field("lr", "learning_rate"),
        betas,
        field("eps", "adam_eps", "adam_epsilon", "epsilon"),
        field("weight_decay", "adam_weight_decay", "wd"),
        known.defaults,
        name.text(),
    )
    tool = _TOOLS[path.name.removeprefix(block)] if path else "a file of no known tool"
    unnamed = () if name else (Departure(Kind.UNNAMED, "The file names no optimizer"),)
    group = Draft(found, (*unnamed, *classes.variants(get, prefix, known, name.text())))
    count = get("max_steps", "trainer.max_steps", "max_iters")
    return Config(tool, (group,), tuple(_departures(get, tool)), (count,))


def _departures(get: Document, tool: str) -> Iterator[Departure]:
    yield from configs.clipping(
        get(*(place + key for place in ("", "trainer.", "optimizer.") for key in _CLIPS))
    )
    named = get(*(f"{block}.{key}" for block in _SCHEDULES for key in (*_TOOLS, "name", "type")))
    schedule = named or get(*_SCHEDULES)
    if "cycl" in named.word():
        yield departure(Kind.CHANGED_STATE, "A schedule that cycles momentum", named)
    elif isinstance(schedule.value, Mapping | list) or schedule.word() not in _NO_SCHEDULE:
        yield departure(Kind.SCHEDULE, "A schedule", schedule)
    if (warmup := get(*_WARMUPS)).is_positive():
        yield departure(Kind.SCHEDULE, "Warm-up", warmup)
    if get("use_8bit_adam").flag():
        yield departure(Kind.QUANTISED, "Low-bit optimizer state", get("use_8bit_adam"))
    if rank := get("model.lora_rank", "lora_rank", "lora_r"):
        yield departure(Kind.ADAPTER, "LoRA", rank)
    if tool != "torchtune":
        yield Departure(Kind.UNSEEN, "The training script may add clipping, a schedule or other groups")
    elif get("dtype").word() in ("bf16", "fp16"):
        yield departure(Kind.ROUNDING, "16-bit weights and state", get("dtype"))
