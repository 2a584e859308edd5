"""Each tool's names and defaults, and several files together."""

import pytest

import bounds
from tests.auditing.helpers import CONFIGS, TAME, kinds, notes

TRAINER, AUTO, STATE = (CONFIGS / n for n in ("trainer.yaml", "deepspeed_auto.json", "trainer_state.json"))
USUAL = {"SCHEDULE", "CLIPPING"}


def deepspeed(kind="AdamW", scheduler=None, **params):
    return {"gradient_clipping": 0, "optimizer": {"type": kind, "params": params}, "scheduler": scheduler}


def tune(component="torch.optim.AdamW", **rest):
    return {"optimizer": {"_component_": component, "lr": "2e-5", **rest}}


@pytest.mark.parametrize(
    ("file", "tool", "settings", "K", "outside"),
    [
        ("trainer.yaml", "Hugging Face", (3e-4, (0.9, 0.95), 1e-8, 0.1), 50_000, USUAL | {"EXEMPT"}),
        ("llama_factory.yaml", "LLaMA-Factory", (2e-4, (0.9, 0.999), 1e-8, 0), None, USUAL | {"UNREAD"}),
        ("axolotl.yml", "axolotl", (1.5e-4, (0.9, 0.98), 1e-8, 0), 1200, USUAL),
        ("deepspeed.json", "DeepSpeed", (2e-4, (0.8, 0.99), 1e-8, 0.05), None, set()),
        ("neox.yml", "GPT-NeoX", (8e-4, (0.9, 0.95), 1e-7, 0.03), 90_000, USUAL | {"EXEMPT"}),
        ("torchtune.yaml", "torchtune", (4e-4, (0.9, 0.99), 1e-8, 0.01), None, {"SCHEDULE"}),
    ],
)
def test_each_layout(file, tool, settings, K, outside):
    result = bounds.audit(CONFIGS / file)
    assert (result.tool, result.hyperparameters, result.problem.get("K")) == (tool, settings, K)
    assert kinds(result) == outside


@pytest.mark.parametrize(
    ("config", "decay", "owner"),
    [
        ({"learning_rate": 1e-4}, 0, "Hugging Face"),
        (deepspeed(), 0, "DeepSpeed"),
        (deepspeed(torch_adam=True), 0.01, "DeepSpeed"),
        (deepspeed("Adam", lr=1e-4) | {"train-iters": 10}, 0.1, "GPT-NeoX"),
        (tune(), 0.01, "torch.optim.AdamW"),
        (tune("torch.optim.Adam"), 0, "torch.optim.Adam"),
        ({"_target_": "torch.optim.AdamW", "lr": 1e-4}, 0.01, "torch.optim.AdamW"),
        (
            {"optimizer": {"class_path": "torch.optim.AdamW", "init_args": {"lr": 1}}},
            0.01,
            "torch.optim.AdamW",
        ),
    ],
)
def test_each_tool_has_its_own_defaults(config, decay, owner):
    result = bounds.audit(config)
    assert (result.hyperparameters.weight_decay, result.defaults["weight_decay"]) == (decay, owner)


@pytest.mark.parametrize(
    ("config", "field"),
    [
        ({"use_peft": True, "num_train_epochs": 1}, "learning_rate: is missing"),
        ({"dataset_name": "a", "num_train_epochs": 1}, "learning_rate: is missing"),
        ({"base_model": "a"}, "learning_rate: is missing"),
        ({"learning_rate": 6e-4, "beta1": 0.9, "beta2": 0.95, "weight_decay": 0.1}, "eps: is missing"),
        ({"learning_rate": 6e-4, "epochs": 3}, "betas: is missing"),
        ({"model": "a", "train_dataset": "b", "cutoff_len": 9, "learning_rate": 1}, "betas: is missing"),
        ({"optimizer": {"name": "AdamW", "lr": 1e-3}}, "optimizer.betas: is missing"),
        ({"zero_optimization": {"stage": 3}}, "optimizer.type: is missing"),
        (tune(betas=[0.9]), "optimizer.betas: must be a pair"),
        (deepspeed(lr="auto"), 'optimizer.params.lr: is "auto"'),
        (deepspeed("Lamb"), "optimizer.type: 'Lamb' is not"),
        (deepspeed("OneBitAdam") | {"train_iters": 9}, "optimizer.type: 'OneBitAdam' is not"),
        (deepspeed("Adam", lr=1, weight_decay=1) | {"weight-decay": 0}, "weight_decay: differs"),
        (tune("torch.optim.SGD"), "optimizer._component_: 'torch.optim.SGD' is not"),
        (tune("mine.AdamW"), "optimizer._component_: 'mine.AdamW' is not"),
        ({"_target_": "torch.optim.RAdam", "lr": 1}, "_target_: 'torch.optim.RAdam' is not"),
        (TAME | {"optim": "galore_adamw"}, "optim: 'galore_adamw' is not"),
        (TAME | {"optim": "schedule_free_adamw"}, "optim: 'schedule_free_adamw' is not"),
        (TAME | {"optimizer": "lion_8bit"}, "optimizer: 'lion_8bit' is not"),
        (TAME | {"use_galore": "true"}, "use_galore: replaces AdamW"),
        (TAME | {"max_steps": 1.5}, "max_steps: must be a whole number"),
    ],
)
def test_what_cannot_be_resolved_is_named(config, field):
    with pytest.raises(bounds.InputError, match=field):
        bounds.audit(config)


@pytest.mark.parametrize(
    ("config", "outside"),
    [
        (TAME | {"use_galore": False, "warmup_steps": 100}, set()),
        (TAME | {"max_grad_norm": None}, set()),
        (TAME | {"lr_scheduler_type": "constant_with_warmup"}, set()),
        (TAME | {"lr_scheduler_type": "constant_with_warmup", "warmup_ratio": 0.1}, {"SCHEDULE"}),
        (TAME | {"lr_scheduler_type": "constant_with_warmup", "base_model": "a"}, {"SCHEDULE"}),
        (TAME | {"lr_scheduler_type": "greedy"}, {"UNKNOWN_LR"}),
        (TAME | {"lr_scheduler_type": "one_cycle"}, {"CHANGED_STATE"}),
        (TAME | {"weight_decay": 0.1}, {"EXEMPT"}),
        (TAME | {"optim": "paged_adamw_8bit"}, {"QUANTISED"}),
        (TAME | {"optimizer": "adamw_bnb_8bit"}, {"QUANTISED"}),
        (TAME | {"optim": "adamw_hf"}, {"VARIANT"}),
        (TAME | {"loraplus_lr_ratio": 16}, {"UNKNOWN_LR"}),
        (TAME | {"relora": True}, {"CHANGED_STATE"}),
        (TAME | {"pure_bf16": True}, {"ROUNDING"}),
        (deepspeed("Adam", weight_decay=0.1), set()),
        (deepspeed("Adam", weight_decay=0.1, adam_w_mode=False), {"COUPLED"}),
        (deepspeed("Adam", adam_w_mode=False), set()),
        (deepspeed("AdamW", weight_decay=0.1, adam_w_mode=False), set()),
        (deepspeed(bias_correction=False), {"UNCORRECTED"}),
        (deepspeed(scheduler={"type": "OneCycle", "params": {"cycle_max_lr": 1}}), {"CHANGED_STATE"}),
        (deepspeed(scheduler={"type": "LRRangeTest"}), {"UNKNOWN_LR"}),
        ({"optimizer": {"type": "Adam"}}, {"CLIPPING"}),
        (tune(amsgrad=True), {"AMSGRAD"}),
        (tune("torch.optim.Adam", weight_decay=0.1), {"COUPLED"}),
        (tune("bitsandbytes.optim.PagedAdamW8bit"), {"QUANTISED"}),
        (tune() | {"clip_grad_norm": "inf"}, set()),
        (tune() | {"clip_grad_norm": 1, "dtype": "bf16"}, {"CLIPPING", "ROUNDING"}),
    ],
)
def test_departures(config, outside):
    assert kinds(bounds.audit(config)) == outside


def test_lora_is_noted_and_is_llama_factorys_default():
    assert "ADAPTER" in notes(bounds.audit(CONFIGS / "llama_factory.yaml"))
    assert "ADAPTER" in notes(bounds.audit(TAME | {"use_peft": True}))
    assert "ADAPTER" not in notes(bounds.audit(TAME | {"finetuning_type": "full"}))


def test_a_file_of_no_known_tool_is_read_if_it_gives_everything():
    result = bounds.audit({"lr": 1e-3, "betas": "(0.8, 0.9)", "eps": 1e-6, "wd": 0.2, "grad_clip": 1})
    assert result.hyperparameters == (1e-3, (0.8, 0.9), 1e-6, 0.2)
    assert (result.defaults, kinds(result)) == ({}, {"CLIPPING"})


@pytest.mark.parametrize("files", [(TRAINER, AUTO, STATE), (STATE, AUTO, TRAINER)])
def test_arguments_fill_in_auto_and_the_state_gives_k(files):
    result = bounds.audit(files)
    assert (result.hyperparameters, result.problem["K"]) == ((3e-4, (0.9, 0.95), 1e-8, 0.1), 7000)
    assert result.defaults == {"beta1": "Hugging Face", "eps": "Hugging Face"}
    assert kinds(result) == USUAL  # DeepSpeed's own optimizer exempts no weight from decay


def test_deepspeed_replaces_only_the_blocks_that_it_has():
    assert bounds.audit(TRAINER, deepspeed(lr="auto")).hyperparameters == (3e-4, (0.9, 0.999), 1e-8, 0)
    result = bounds.audit(TRAINER, {"zero_optimization": {"stage": 3}, "gradient_clipping": 0})
    assert (result.hyperparameters.weight_decay, kinds(result)) == (0.1, {"SCHEDULE", "EXEMPT"})
    assert (
        bounds.audit(TAME | {"deepspeed": deepspeed(lr="auto", eps=0.01, weight_decay=3)}).hyperparameters[3]
        == 3
    )


def test_a_deepspeed_scheduler_sets_the_lr():
    scheduler = {"type": "WarmupLR", "params": {"warmup_max_lr": 0.02}}
    assert bounds.audit(deepspeed(lr=1e-5, scheduler=scheduler)).hyperparameters.lr == 0.02
    assert bounds.audit(deepspeed(lr=1e-5, scheduler={"type": "WarmupDecayLR"})).hyperparameters.lr == 1e-3


@pytest.mark.parametrize(
    ("sources", "message"),
    [
        ((TRAINER, deepspeed(lr=1)), "optimizer.params.lr: is 1, but learning_rate is 3e-4"),
        ((TRAINER, CONFIGS / "axolotl.yml"), "second source"),
        ((AUTO, CONFIGS / "torchtune.yaml"), "not with torchtune"),
        ((STATE,), "learning_rate: is not in a trainer's state"),
        ((), "give a config file"),
        ((3,), "not int"),
    ],
)
def test_sources_that_make_no_run(sources, message):
    with pytest.raises(bounds.InputError, match=message):
        bounds.audit(*sources)


def test_options_replace_even_what_is_unresolved():
    result = bounds.audit(AUTO, lr="1e-4", betas=(0.5, 0.6), eps=1, weight_decay=0)
    assert (result.hyperparameters, result.defaults) == ((1e-4, (0.5, 0.6), 1, 0), {})
    assert bounds.audit(TAME | {"max_steps": "${steps}"}, K="5k").problem["K"] == 5000
    assert "K" not in bounds.audit(TAME | {"max_steps": -1}).problem
