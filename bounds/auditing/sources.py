"""Tell what each source is, and put the sources of one run together."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from bounds.auditing import configs
from bounds.auditing.configs import Config, Draft, departure
from bounds.auditing.departures import Departure, Kind
from bounds.auditing.documents import Document, Field
from bounds.auditing.parsing import load
from bounds.auditing.readers import blocks, deepspeed, live, neox, trainer
from bounds.errors import InputError


def gather(sources: Sequence[Any], has_options: bool) -> Config:
    """One run: its settings, a DeepSpeed file to go with training arguments, and trainer_state.json for K."""
    found: dict[str, Any] = {}
    for source in sources:
        role, item = ("settings", live.config(source)) if hasattr(source, "param_groups") else _sort(source)
        if role in found:
            name = str(source) if isinstance(source, str | os.PathLike) else "sources"
            raise InputError(name, f"is a second source of {role}: audit one run at a time")
        found[role] = item
    settings, engine, state = map(found.get, ("settings", "DeepSpeed's settings", "the trainer's state"))

    if isinstance(settings, trainer.Arguments):
        config = _with_engine(settings, engine)
    elif settings and engine:
        raise InputError(
            engine.file, f"goes with Hugging Face's training arguments, not with {settings.tool}"
        )
    elif settings:
        config = settings
    elif engine:
        config = deepspeed.config(engine, None)
    elif has_options:
        config = _options()
    elif state:
        state("learning_rate").refuse("is not in a trainer's state: pass the training arguments too")
    else:
        raise InputError("sources", "give a config file, or at least one setting such as lr")
    return replace(config, steps=(state("max_steps"), *config.steps)) if state else config


def _sort(source: Any) -> tuple[str, Any]:
    if isinstance(source, str | os.PathLike):
        document = Document(str(source), load(Path(source)))
    elif isinstance(source, Mapping):
        document = Document("config", source)
    elif hasattr(source, "adam_beta1"):
        document = Document(type(source).__name__, vars(source))
        return "settings", trainer.Arguments(document, trainer.HUGGING_FACE)
    else:
        kinds = "a path, a dict, a torch optimizer, TrainingArguments or a measurement"
        raise InputError("sources", f"must be {kinds}, not {type(source).__name__}")

    for name in ("optimizer", "optimizer.params"):
        if (block := document(name)).trouble:
            block.refuse(block.trouble)
    if document.has("log_history") and document.has("global_step"):
        return "the trainer's state", document
    if neox.recognise(document):
        return "settings", neox.config(document)
    if deepspeed.recognise(document) and not document.has("lr"):
        return "DeepSpeed's settings", document
    if not blocks.is_nested(document) and (tool := trainer.recognise(document)):
        return "settings", trainer.Arguments(document, tool)
    if blocks.is_nested(document) or blocks.is_plain(document):
        return "settings", blocks.config(document)
    raise InputError(
        document.file, "has no learning_rate, lr or optimizer block at the top, so its layout is unknown"
    )


def _with_engine(arguments: trainer.Arguments, engine: Document | None) -> Config:
    named = arguments.document("deepspeed")
    if engine is None and isinstance(named.value, Mapping) and named.value:
        engine = Document(f"{named.file}: deepspeed", named.value)
    if engine:
        return deepspeed.config(engine, arguments)
    config = arguments.config()
    if named.value and named.text().lower() not in ("none", "false"):
        unread = departure(Kind.UNREAD, "A DeepSpeed file that was not given", named)
        return replace(config, departures=(*config.departures, unread))
    return config


def _options() -> Config:
    fields = {name: Field("options", name, value, "PyTorch") for name, value in configs.ADAMW.items()}
    unseen = Departure(Kind.UNSEEN, "Options do not show clipping or a schedule")
    return Config("options", (Draft(fields),), (unseen,))
