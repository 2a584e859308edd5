import sys

import pytest

from tests.testing.scripts import run_alone

SOURCE = """
def step(x, g, state, lr, betas, eps, weight_decay, excess=1):
    print("a line that must not reach the JSON")
    k = state["k"] = state.get("k", 0) + 1
    m = state["m"] = betas[0] * state.get("m", 0) + (1 - betas[0]) * g
    v = state["v"] = betas[1] * state.get("v", 0) + (1 - betas[1]) * g * g
    u = m / (1 - betas[0] ** k) / ((v / (1 - betas[1] ** k)) ** 0.5 + eps)
    return x - lr * (excess * u + weight_decay * x)
"""


@pytest.fixture
def mine(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", sys.path.copy())
    monkeypatch.chdir(tmp_path)
    (tmp_path / "my-adamw.py").write_text(SOURCE)
    (tmp_path / "broken.py").write_text("raise SystemExit('no')")
    return "my-adamw.py:step"


def test_json_for_an_optimizer_that_passes(cli, mine, tmp_path):
    outcome = cli(f"check {mine} --check steps --check float16-epsilon --json")
    assert (outcome.status, outcome.json["ok"], outcome.json["rule"]) == (0, True, "pytorch")
    assert [(each["check"], each["severity"]) for each in outcome.json["findings"]] == [
        ("float16-epsilon", "note")
    ]
    assert not (tmp_path / ".hypothesis").exists()


def test_a_fault_exits_with_1_and_its_saved_script_stands_alone(cli, mine, tmp_path):
    outcome = cli(f"check {mine} --option excess=1.5 --check rule --reproducers out --json")
    script = (tmp_path / "out/reproduce_rule.py").read_text("utf-8")
    assert (outcome.status, outcome.json["findings"][0]["reproducer"]) == (1, script)
    assert "AssertionError: observed 0.85" in run_alone(script, "/").stderr


def test_the_table_shows_the_fault_and_a_script(cli):
    outcome = cli("check torch.optim:AdamW --option fused=true --check memory --check closure")
    text = " ".join(outcome.out.split())
    assert outcome.status == 1
    assert "memory FAULT" in text and "closure passed" in text
    assert "functools.partial(factory, fused=True)" in text


def test_a_known_failure_can_be_declared(cli):
    outcome = cli("check torch.optim.Adam --check rule --xfail", "rule=it is Adam")
    assert outcome.status == 0
    assert "it is Adam" in outcome.out


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("AdamW", "OPTIMIZER: 'AdamW' must be module:name"),
        ("my-adamw.py", "must be module:name or path.py:name"),
        ("absent.py:step", "there is no file absent.py"),
        ("broken.py:step", "importing broken.py failed"),
        ("absent:step", "No module named 'absent'"),
        ("torch.optim:Adamw", "torch.optim has no Adamw"),
        ("math:pi", "must be a class or a function"),
        ("math:sqrt", "cannot be used as a torch optimizer"),
        ("torch.optim:LBFGS --expect none", "closure"),
        ("torch.optim:AdamW --option fused", "--option: 'fused' needs a value"),
        ("torch.optim:AdamW --option fuzed=True", "fuzed"),
        ("torch.optim:AdamW --option lr=0.1", "--option: lr cannot be fixed"),
        ("torch.optim:AdamW --expect adam", "--expect: 'adam' is not a rule"),
        ("torch.optim:AdamW --check resum", "did you mean resume?"),
        ("torch.optim:AdamW --xfail resume=", "--xfail: needs a reason"),
        ("torch.optim:AdamW --dtype int8", "--dtype: 'int8' is not known"),
        ("torch.optim:AdamW --device tpu", "--device: torch cannot use 'tpu'"),
        ("optax:adamw --device cuda", "--device: is for torch optimizers"),
        ("torch.optim:AdamW --tolerance 2", "--tolerance: must be in [0, 1)"),
        ("torch.optim:AdamW --effort huge", "--effort: must be one of"),
        ("torch.optim:AdamW --check runs --reproducers broken.py", "--reproducers: cannot write there"),
    ],
)
def test_bad_input_gets_one_line(cli, mine, arguments, words):
    outcome = cli(f"check {arguments}")
    assert (outcome.status, outcome.out, len(outcome.err.splitlines())) == (2, "", 1)
    assert words in outcome.err


@pytest.mark.parametrize(("module", "extra"), [("torch", "torch"), ("optax", "jax")])
def test_a_missing_extra_says_how_to_get_it(cli, monkeypatch, module, extra):
    monkeypatch.setitem(sys.modules, module, None)
    outcome = cli(f"check {module}:adamw")
    assert outcome.status == 2
    assert f'pip install ".[{extra}]"' in outcome.err
