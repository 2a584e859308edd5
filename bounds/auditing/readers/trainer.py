"""Hugging Face's flat training arguments, and the tools built on them: TRL, LLaMA-Factory and axolotl."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from bounds.auditing import configs
from bounds.auditing.configs import Config, Draft, departure
from bounds.auditing.departures import Departure, Kind
from bounds.auditing.documents import Document, Field


@dataclass(frozen=True)
class Tool:
    """A tool's defaults, where they are not those of `TrainingArguments`."""

    name: str
    lr: float | None = 5e-5
    schedule: str = "linear"
    warmup: float = 0
    finetuning: str | None = None


HUGGING_FACE = Tool("Hugging Face")
AXOLOTL = Tool("axolotl", lr=None, schedule="cosine", warmup=0.03)
LLAMA_FACTORY = Tool("LLaMA-Factory", finetuning="lora")
TRL = Tool("TRL", lr=None)  # each trainer has its own default, and a file does not say which it is for
_DEFAULTS = {"beta1": 0.9, "beta2": 0.999, "eps": 1e-8, "weight_decay": 0}

_OWN = (
    "adam_beta1",
    "adam_beta2",
    "adam_epsilon",
    "optim",
    "lr_scheduler_type",
    "num_train_epochs",
    "per_device_train_batch_size",
)
_OF_A_SCRIPT = ("batch_size", "epochs", "n_epochs", "num_epochs", "max_iters", "grad_clip", "scheduler")
_OF_TRL = ("use_peft", "packing", "loss_type", "num_generations", "dataset_text_field", "max_prompt_length")
_MAY_BE_TRL = ("dataset_name", "datasets", "max_length", "beta")
_FOREIGN = {  # Names that none of these tools reads, by the name that it does.
    "learning_rate": ("lr",),
    "adam_beta1": ("beta1", "beta_1", "betas", "adam_betas"),
    "adam_beta2": ("beta2", "beta_2", "betas", "adam_betas"),
    "adam_epsilon": ("eps", "adam_eps"),
    "weight_decay": ("wd", "adam_weight_decay"),
}

_ADAMW = re.compile(r"adamw(_torch(_fused|_xla|_npu_fused)?|_apex_fused|_hf)?|paged_adamw(_32bit)?")
_QUANTISED = re.compile(r"(paged_|ao_)?adamw(_torch|_bnb)?_(8bit|4bit|fp8)")
_OTHER_OPTIMIZERS = ("use_galore", "use_apollo", "use_badam", "use_adam_mini", "use_muon")
_OTHER_RATES = ("loraplus_lr_ratio", "embedding_lr", "embedding_lr_scale", "lr_groups")
_NEVER_ABOVE_LR = re.compile(
    r"constant\w*|linear|cosine\w*|polynomial|inverse_sqrt|reduce_lr_on_plateau|warmup_stable_decay|rex"
)


def recognise(document: Document) -> Tool | None:
    """The tool that a flat file is for, or None if it is for none of them."""
    has = document.has
    if any(has(*others) and not has(own) for own, others in _FOREIGN.items()):
        return None
    if has("model") and has("train_dataset") and not has(*_OWN):
        return None  # LLaMA-Factory's v1 layout, which has a trainer and defaults of its own
    if has("finetuning_type", "cutoff_len") or (has("stage") and has("template")):
        return LLAMA_FACTORY
    if has("base_model", "sequence_len", "micro_batch_size") and not has("per_device_train_batch_size"):
        return AXOLOTL
    named = "_" in document("optimizer").word()  # as in adamw_torch
    if named or has(*_OWN) or (has("learning_rate") and not has(*_OF_A_SCRIPT)):
        return TRL if has(*_OF_TRL) else HUGGING_FACE
    return None


@dataclass(frozen=True)
class Arguments:
    """Training arguments. They are read in parts, because a DeepSpeed file can replace any part."""

    document: Document
    tool: Tool

    def config(self) -> Config:
        departures = (*self.schedule(), *configs.clipping(self.clip()), *self.model())
        return Config(self.tool.name, (self.optimizer(),), departures, (self.document("max_steps"),))

    def fields(self) -> dict[str, Field]:
        get, tool = self.document, self.tool
        lr = None if tool is HUGGING_FACE and get.has(*_MAY_BE_TRL) else tool.lr
        betas = get("adam_beta1"), get("adam_beta2")
        defaults = {**_DEFAULTS, "lr": lr}
        return configs.fields(
            get("learning_rate"), betas, get("adam_epsilon"), get("weight_decay"), defaults, tool.name
        )

    def optimizer(self) -> Draft:
        get = self.document
        departures = [Departure(Kind.EXEMPT, "Biases and norm weights are exempt from decay")]
        for flag in map(get, _OTHER_OPTIMIZERS):
            if flag.flag():
                flag.refuse("replaces AdamW with another optimizer, and no theorem here is about it")
        for name in filter(None, (get("optim"), get("optimizer"))):
            if _QUANTISED.fullmatch(name.word()):
                departures.append(departure(Kind.QUANTISED, "Low-bit optimizer state", name))
            elif not _ADAMW.fullmatch(name.word()):
                configs.refuse_optimizer(name)
            elif name.word() == "adamw_hf":
                departures.append(departure(Kind.VARIANT, "Transformers' old AdamW", name))
        for rate in filter(None, map(get, _OTHER_RATES)):
            departures.append(departure(Kind.UNKNOWN_LR, "Groups with their own lr", rate))
        return Draft(self.fields(), tuple(departures))

    def schedule(self) -> Iterator[Departure]:
        get, tool = self.document, self.tool
        name = get("lr_scheduler_type", "lr_scheduler").otherwise(tool.schedule, tool.name)
        warmup = get("warmup_steps", "warmup_ratio").otherwise(tool.warmup, tool.name)
        if name.word() == "one_cycle":
            yield departure(Kind.CHANGED_STATE, "A schedule that cycles momentum", name)
        elif not _NEVER_ABOVE_LR.fullmatch(name.word()):
            yield departure(Kind.UNKNOWN_LR, "A schedule", name)
        elif name.word() == "constant_with_warmup":
            lengths = [length for length in (warmup, get("warmup_ratio")) if length.is_positive()]
            yield from (departure(Kind.SCHEDULE, "Warm-up", length) for length in lengths[:1])
        elif name.word() != "constant":
            yield departure(Kind.SCHEDULE, "A schedule", name)
        if restarts := get("jagged_restart_steps"):
            yield departure(Kind.SCHEDULE, "A schedule with restarts", restarts)

    def clip(self) -> Field:
        limit = self.document("max_grad_norm")
        if self.document.has("max_grad_norm") and self.tool is not AXOLOTL:
            return limit  # null turns clipping off, but axolotl takes it for the default
        return limit.otherwise(1.0, self.tool.name)

    def model(self) -> Iterator[Departure]:
        get, tool = self.document, self.tool
        finetuning = get("finetuning_type").otherwise(tool.finetuning, tool.name)
        for adapter in (finetuning, get("adapter"), get("use_peft"), get("use_lora")):
            if adapter.word() not in ("", "full", "freeze", "false", "no", "none"):
                yield departure(Kind.ADAPTER, "LoRA or another adapter", adapter)
        if get("relora").flag() or get("relora_steps"):
            yield departure(Kind.CHANGED_STATE, "ReLoRA", get("relora_steps", "relora"))
        if get("pure_bf16").flag():
            yield departure(Kind.ROUNDING, "16-bit weights and state", get("pure_bf16"))
