"""Files as people save them, and files that must be refused."""

import json
import pickle
import zipfile

import pytest

import bounds
from bounds.auditing.parsing import LARGEST_FILE
from tests.auditing.helpers import CONFIGS

YAML = "# café\nlearning_rate: 3e-4\nadam_beta2: 0.95\nweight_decay: 0.1\n"
JSON = '{"learning_rate": 3e-4, "adam_beta2": 0.95, "weight_decay": 0.1}'
EXPECTED = (3e-4, (0.9, 0.95), 1e-8, 0.1)
BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(60))


@pytest.fixture
def save(tmp_path):
    def write(content, name="config.yaml"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.mark.parametrize(("text", "name"), [(YAML, "a.yaml"), (JSON, "a.json"), (JSON, "a.txt")])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_encodings(save, text, name, encoding):
    assert bounds.audit(save(text.replace("\n", "\r\n").encode(encoding), name)).hyperparameters == EXPECTED


@pytest.mark.parametrize(
    "text",
    [
        f"---\n{YAML}---\n",
        YAML.replace("3e-4", '" 3E-4 "'),
        YAML.replace("learning_rate", "Learning-Rate").replace(" ", "\N{NO-BREAK SPACE}"),
        YAML.replace("3e-4", "!!float 3e-4"),
        YAML.replace("3e-4", "${run.peak}") + "run: {peak: '${peak}'}\npeak: 3e-4",
        YAML.replace("3e-4", "{desc: null, value: 3e-4}"),
        YAML + "learning_rate: 3e-4\nseed: 1\nseed: 2\n",
        YAML + "name: ${oc.env:USER}\nwhen: 2024-13-45\n? [a, b]\n: c\nloop: &loop [*loop]\n",
        YAML + "optim: !!python/object/apply:transformers.training_args.OptimizerNames [adamw_torch]\n",
        YAML + "optim: OptimizerNames.ADAMW_TORCH\n",
        "base: &base {learning_rate: 1, adam_beta2: 0.95}\nlearning_rate: 3e-4\n<<: *base\nweight_decay: .1",
        BOMB + YAML,
    ],
    ids=range(12),
)
def test_yaml_as_it_is_written(save, text):
    assert bounds.audit(save(text)).hyperparameters == EXPECTED


def test_json_with_comments_and_trailing_commas(save):
    text = '{ // a "note"\n"url": "http://a/#b,}", /* x\n y */ # z\n' + JSON[1:-1] + ",\n}"
    assert bounds.audit(save(text, "a.json")).hyperparameters == EXPECTED


@pytest.mark.parametrize(
    ("text", "name", "message"),
    [
        ("", "a.json", "no `name: value` fields"),
        ("[1, 2]", "a.json", "no `name: value` fields"),
        ("seed: 1", "a.yaml", "no learning_rate, lr or optimizer"),
        ('{\n"learning_rate": ', "a.json", "not valid JSON at line 2"),
        ("a: 1\n b: 2", "a.yaml", "not valid YAML at line 2, ' b: 2'"),
        ("a: \x01\x02\x03", "a.yaml", "not a JSON or YAML text file"),
        (f"{YAML}---\n{YAML}", "a.yaml", "several YAML documents"),
        (YAML + "learning_rate: 1e-4", "a.yaml", "learning_rate: appears more than once"),
        (YAML + "weight-decay: 0.2", "a.yaml", "weight_decay: appears more than once"),
        (JSON[:-1] + ', "adam_beta2": 0.9}', "a.json", "adam_beta2: appears more than once"),
        ("optimizer: {lr: 1}\noptimizer: {lr: 2}", "a.yaml", "optimizer: appears more than once"),
        ("learning_rate: ${oc.env:LR}", "a.yaml", "learning_rate: .* cannot be resolved"),
        ("learning_rate: ${learning_rate}", "a.yaml", "learning_rate: .* cannot be resolved"),
        ("learning_rate: 0,0003", "a.yaml", "learning_rate: .* has a comma"),
        ("learning_rate: [1e-4, 1e-3]", "a.yaml", "learning_rate: must be a single value"),
        ("learning_rate: .nan", "a.yaml", "learning_rate: .* not a finite number"),
        ('{"learning_rate": true}', "a.json", "learning_rate: .* not a finite number"),
        ("learning_rate: 1\nadam_beta1: 1", "a.yaml", r"adam_beta1: must be in \[0, 1\)"),
        (BOMB + "learning_rate: *a60", "a.yaml", "learning_rate: must be a single value"),
        (BOMB + "learning_rate: *a60\nlearning_rate: *a59", "a.yaml", "more than once"),
        ("a: " + "[" * 100, "a.yaml", "nested too deeply"),
        ("[" * 100_000, "a.json", "nested too deeply"),
    ],
    ids=range(22),
)
def test_refusals_name_the_cause(save, text, name, message):
    with pytest.raises(bounds.InputError, match=message) as error:
        bounds.audit(save(text, name))
    assert error.value.name.endswith(name)


def test_merges_are_limited(save):
    keys = ", ".join(f"k{n}: 0" for n in range(2000))
    with pytest.raises(bounds.InputError, match="merges more than"):
        bounds.audit(save(f"a: &a {{{keys}}}\nb: [{'{<<: *a}, ' * 2000}]"))


def test_python_tags_never_run(save, tmp_path):
    made = tmp_path / "made"
    result = bounds.audit(save(f"{YAML}hook: !!python/object/apply:os.mkdir ['{made}']"))
    assert result.hyperparameters == EXPECTED and not made.exists()


def test_pickles_are_never_loaded(save, tmp_path):
    class Trap:
        def __reduce__(self):
            return open, (str(tmp_path / "made"), "w")

    with zipfile.ZipFile(tmp_path / "training_args.bin", "w") as archive:
        archive.writestr("data.pkl", pickle.dumps(Trap()))
    for path in (tmp_path / "training_args.bin", save(pickle.dumps(Trap()), "args.json")):
        with pytest.raises(bounds.InputError, match="to_json_string"):
            bounds.audit(path)
    with pytest.raises(bounds.InputError):
        bounds.audit(save(pickle.dumps(Trap(), protocol=0)))
    assert not (tmp_path / "made").exists()


def test_the_size_limit_is_exact(save):
    state = json.dumps({"global_step": 1, "log_history": [], "max_steps": 77}).ljust(LARGEST_FILE)
    assert bounds.audit(CONFIGS / "trainer.yaml", save(state, "state.json")).problem["K"] == 77
    with pytest.raises(bounds.InputError, match="50 MB"):
        bounds.audit(save(state + " ", "state.json"))


@pytest.mark.parametrize("indent", [None, 2, 4])
@pytest.mark.parametrize("log", [[], [{"max_steps": 1, "a": [{"b": "\n    }\n  ]"}]}] * 3])
def test_skipping_the_log_loses_nothing(save, indent, log):
    state = {"global_step": 1, "log_history": log, "max_steps": 77, "others": [{"a": 1}]}
    path = save(json.dumps(state, indent=indent), "state.json")
    assert bounds.audit(CONFIGS / "trainer.yaml", path).problem["K"] == 77


def test_missing_files_and_folders(tmp_path):
    for path in (tmp_path, tmp_path / "none.yaml"):
        with pytest.raises(bounds.InputError, match="cannot be read"):
            bounds.audit(path)
