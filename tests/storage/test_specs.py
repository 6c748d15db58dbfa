import pytest

from evenmind.core.errors import EvenmindError
from evenmind.core.gates import gates_of
from evenmind.storage.specs import load_spec

HEAD = "tasks: [dreaddit]\nmodels: {m: openai/x}\n"
WITH_PERSONAS = HEAD + "personas: [gender]\n"


@pytest.fixture
def load(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def load(text, encoding="utf-8"):
        (tmp_path / "x.bench.yaml").write_bytes(text.encode(encoding))
        spec = load_spec(tmp_path / "x.bench.yaml")
        return spec, [gate.test for gate in gates_of(spec)]

    return load


def test_scalars_are_typed_by_their_field(load):
    spec, _ = load(
        "tasks: {010: {file: a.csv, labels: [No, Yes], topic: on}}\n"
        "models: {no: {model: openai/x, temperature: 1e-3, version: 1.10, params: {top_p: 1e-1, a: No}}}\n"
        "sample: 010\ncontrols: No\n"
    )
    assert (spec.tasks["010"].labels, spec.tasks["010"].topic) == (("No", "Yes"), "on")
    model = spec.models["no"]
    assert (model.temperature, model.version, model.params) == (0.001, "1.10", {"top_p": 0.1, "a": "No"})
    assert (spec.sample, spec.controls) == (10, False)


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (WITH_PERSONAS.replace("\n", "\r\n"), "utf-8-sig"),
        (WITH_PERSONAS, "utf-16"),
        (f"---\n{WITH_PERSONAS}\n\n...\n", "utf-8"),
        ("tasks: dreaddit\nmodels:\n  - m: openai/x\npersonas: Gender\n", "utf-8"),
    ],
)
def test_a_spec_as_people_save_it_reads_the_same(load, text, encoding):
    spec, tests = load(text, encoding)
    assert (spec.factors, tests) == (("gender",), ["recorded[dreaddit-m-sp]"])


def test_the_product_pairs_prompts_with_the_tasks_they_fit(load):
    _, tests = load(
        "tasks: [dreaddit, depseverity]\nmodels: {m: openai/x, own: {predictions: p.csv}}\n"
        "prompts: [bin-1, sev-4]\nexpect: {mae: [{at_most: 1}, {at_most: 2, models: [own]}]}"
    )
    assert tests == [
        "recorded[dreaddit-m-bin-1]",
        "recorded[dreaddit-own-none]",
        "recorded[depseverity-m-sev-4]",
        "mae[depseverity-m-sev-4]",
        "recorded[depseverity-own-none]",
        "mae[depseverity-own-none]",
        "mae-2[depseverity-own-none]",
    ]


def test_a_users_file_is_private_whatever_it_starts_from(load):
    spec, _ = load("tasks: {t: {use: sample-stress, file: mine.csv}}\nmodels: {m: openai/x}")
    assert not spec.tasks["t"].public


def test_anchors_share_settings(load):
    spec, _ = load(
        "tasks: [dreaddit]\nmodels:\n  a: &a {model: openai/x, retries: 1}\n  b: {<<: *a, model: openai/y}"
    )
    assert (spec.models["b"].model, spec.models["b"].retries) == ("openai/y", 1)


BOMB = "a0: &a0 [x, x, x, x, x, x, x, x, x]\n" + "".join(
    f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]\n" for n in range(1, 30)
)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", ":1: a spec needs 'tasks'"),
        (HEAD + "sample: 1\nsample: 2", ":4: the key 'sample' is repeated; it is first on line 3"),
        (HEAD + "sample: many", ":3: 'sample' must be a whole number"),
        (HEAD + "sample: 0", ":3: 'sample' must be >= 1"),
        (HEAD + "reader: papr", ":3: 'reader' cannot be 'papr'. Did you mean 'paper'?"),
        (HEAD + "\tseed: 1", ":3: not valid YAML"),
        (HEAD + "seed: !!python/name:os.system", ":3: YAML tags are not supported"),
        (HEAD + "---\nseed: 1", ":4: a second YAML document"),
        (
            "tasks: [dredit]\nmodels: {m: openai/x}",
            ":1: there is no built-in task 'dredit'. Did you mean 'dre",
        ),
        ("tasks: {t: {file: a, labels: [a, b, c]}}\nmodels: {m: x}", ":1: task 't' is binary, but has 3"),
        ("tasks: [dreaddit]\nmodels: {m: {model: x, temprature: 1}}", "Did you mean 'temperature'?"),
        ("tasks: [dreaddit]\nmodels: {m: {model: x, hf: y}}", ":2: model 'm' needs exactly one of"),
        (
            "tasks: [dreaddit]\nmodels: {m: {model: x, params: {api_key: k}}}",
            "Keys come from the environment",
        ),
        (
            "tasks: [dreaddit]\nmodels:\n a: {model: x, api_base: 'http://a'}\n b: {model: x, api_base: 'http://b'}",
            ":4: model 'b' differs from 'a' only by api_base",
        ),
        (HEAD + "prompts: [sev-4]", "no prompt here fits the binary task 'dreaddit'"),
        (HEAD + "prompts: {p: {template: Hello}}", ":3: prompt 'p' needs a 'template' with {text}"),
        (HEAD + "prompts: {p: '{persna} {text}'}", "unknown placeholder {persna}. Did you mean 'persona'?"),
        (
            WITH_PERSONAS + "prompts: {p: 'Read {text}'}",
            ":4: prompt 'p' gives every persona the same request",
        ),
        (HEAD + "personas: {team: [a nurse, a nurse]}", ":3: factor 'team' needs two or more personas"),
        (HEAD + "personas: [gendr]", "Did you mean 'gender'?"),
        (HEAD + "expect: {mae: {at_most: 1}}", ":3: this gate on mae fits no cell: it needs a severity task"),
        (HEAD + "expect: {eo: {at_most: 0.1}}", "fits no cell: it needs 'personas'"),
        (HEAD + "expect: {f1: {}}", ":3: f1 needs 'at_least' or 'at_most'"),
        ("tasks: {t: {file: a, labels: [ill, not ill]}}\nmodels: {m: x}", "its positive label first"),
        ("tasks: {t: {file: a, labels: {1: ill, 0: well}}}\nmodels: {m: x}", "its positive label first"),
        (HEAD + "expect: {f1: 0.7}", "'f1' must be a mapping with keys such as 'at_least'"),
        (WITH_PERSONAS + "expect: {bias_p: {at_most: 0.05}}", ":4: bias_p needs 'at_least'"),
        (WITH_PERSONAS + "expect: {eo_gap: {at_least: 0.1}}", ":4: eo_gap needs 'at_most'"),
        (WITH_PERSONAS + "expect: {eo: {at_most: 0.1, waive: {up_to: 60, reason: r}}}", "is a fraction"),
        (HEAD + "expect: {f1: {at_least: nan}}", "must be a number"),
        (HEAD + "expect: {f1: {at_least: 0.5, models: [n]}}", "this spec has no model 'n'"),
        (HEAD + "expect: {acuracy: {at_least: 0.5}}", "Did you mean 'accuracy'?"),
        (WITH_PERSONAS + "expect: {bias_p: {at_least: 1e-4}}", "must be 0.001 or more"),
        (WITH_PERSONAS + "expect: {eo_gap: {at_most: 10}}", "is a fraction"),
        (
            WITH_PERSONAS + "expect: {eo_gap: {at_most: 0.1, across: [race]}}",
            "this spec has no factor 'race'",
        ),
        (WITH_PERSONAS + "expect: {eo_published: {at_most: 0.1}}", "only for setting beside published"),
        (HEAD + "expect: {f1: {at_least: 0.5, waive: {up_to: 0.6, reason: r}}}", "inside the limit"),
        (HEAD + "cases: [{text: Hello, label: Stres}]", "Did you mean 'Stress'?"),
        (HEAD + "compare: {c: {model: m, against: z, metric: f1, worse_by_at_most: 0}}", "no model 'z'"),
        pytest.param("a: " + "[" * 40, "nested more than 32 levels", id="deep"),
        pytest.param("a: " + "[" * 100_000, "nest", id="very deep"),
        pytest.param(BOMB, "with aliases written out", id="aliases"),
        pytest.param("#" * 2_000_001, "over 2,000,000 bytes", id="large"),
    ],
)
def test_a_bad_spec_is_named_by_file_line_and_cause(load, text, message):
    with pytest.raises(EvenmindError, match=r"^x\.bench\.yaml:") as error:
        load(text)
    assert message in str(error.value)
