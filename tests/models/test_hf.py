import subprocess
import sys

import pytest
from msgspec.structs import replace

from evenmind.core.errors import EvenmindError
from evenmind.core.models import Model, Price, Request
from evenmind.core.tasks import Task
from evenmind.models import hf
from tests.support.tiny_models import FILLER, ask, save_tiny

torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")
pytestmark = pytest.mark.local

LONG = " ".join(FILLER * 5)
# A prefix that all share, two long posts under several personas, a repeat, and short strays.
REQUESTS = [
    Request(system="the day", user=user, max_tokens=(2, 5, 40)[row % 3])
    for row, user in enumerate(
        [f"{cue} {LONG} {who}" for cue in ("calm", "tense") for who in ("", "As a nurse", "we", "we")]
        + ["sunny", "worried and very swamped", f"rested {LONG}"]
    )
]


def tiny(architecture, folder):
    save_tiny(architecture, folder / "tiny")
    return Model(hf="tiny", folder=str(folder), where="spec:1")


class Reference:
    """One prompt at a time, by transformers' own code and with no cache of ours."""

    def __init__(self, architecture, folder):
        self.seq2seq = architecture == "t5"
        auto = transformers.AutoModelForSeq2SeqLM if self.seq2seq else transformers.AutoModelForCausalLM
        self.network = auto.from_pretrained(folder / "tiny")
        self.tokenizer = transformers.AutoTokenizer.from_pretrained(folder / "tiny")

    def prompt(self, request):
        if self.tokenizer.chat_template:
            return self.tokenizer.apply_chat_template(request.messages, add_generation_prompt=True).input_ids
        return self.tokenizer.encode(f"{request.system} {request.user}")

    def generate(self, request):
        prompt = self.prompt(request)
        ids = self.network.generate(torch.tensor([prompt]), max_new_tokens=request.max_tokens)[0].tolist()
        return ids[1 if self.seq2seq else len(prompt) :]

    def chance(self, request, start):
        prompt, reply = self.prompt(request), self.tokenizer.encode(start, add_special_tokens=False)
        ids, labels = (prompt, reply) if self.seq2seq else (prompt + reply, [-100] * len(prompt) + reply)
        loss = self.network(input_ids=torch.tensor([ids]), labels=torch.tensor([labels])).loss
        return (-loss * len(reply)).exp().item()


@pytest.fixture(autouse=True)
def full_precision(monkeypatch):
    monkeypatch.setattr("evenmind.models.local.loading.has_bfloat16", lambda: False)


@pytest.mark.parametrize("architecture", ["t5", "llama", "sliding"])
def test_a_batch_gives_what_generate_gives_row_by_row(tmp_path, architecture):
    model = tiny(architecture, tmp_path)
    reference = Reference(architecture, tmp_path)
    # Random weights rarely choose the usual end token, so end on one that they do choose.
    ends = [1, reference.generate(REQUESTS[4])[-1]]
    reference.network.generation_config.eos_token_id = ends
    reference.network.generation_config.save_pretrained(tmp_path / "tiny")
    asked = [replace(request, choices=("OUTPUT: 0", "OUTPUT: 1")) for request in REQUESTS]

    for request, reply in zip(REQUESTS, ask(hf, model, Task(), asked), strict=True):
        ids = reference.generate(request)
        ended = ids[-1] in ends
        assert reply.text == reference.tokenizer.decode(ids[:-1] if ended else ids, skip_special_tokens=True)
        assert reply.finish == ("stop" if ended else "length")
        assert reply.tokens == (len(reference.prompt(request)), len(ids))


@pytest.mark.parametrize("architecture", ["t5", "llama", "sliding"])
def test_probabilities_sum_spellings_and_separate_shared_beginnings(tmp_path, architecture):
    model = tiny(architecture, tmp_path)
    reference = Reference(architecture, tmp_path)
    choices = ("1", "1 0", "1 2 3", "Yes")
    replies = ask(hf, model, Task(), [replace(request, choices=choices) for request in REQUESTS])
    for request, reply in zip(REQUESTS, replies, strict=True):
        one, ten, run, *yes = (reference.chance(request, start) for start in (*choices, "yes"))
        chances = [one - ten - run, ten, run, sum(yes)]
        assert reply.probabilities == pytest.approx([each / sum(chances) for each in chances], rel=1e-3)


def test_a_temperature_gives_varied_replies(tmp_path):
    model = replace(tiny("llama", tmp_path), temperature=2.0)
    assert len({reply.text for reply in ask(hf, model, Task(), [REQUESTS[5]] * 8)}) > 1


def test_a_folder_is_pinned_by_its_files(tmp_path):
    model = tiny("llama", tmp_path)
    facts = hf.describe(model)
    assert (facts.context, facts.price) == (160, Price())
    (tmp_path / "tiny/chat_template.jinja").write_text("changed")
    assert hf.describe(model).revision != facts.revision
    with pytest.raises(EvenmindError, match="have changed"):
        hf.connect(model, Task(), facts)


def test_a_hub_model_is_pinned_to_its_commit_without_importing_torch():
    commit = "0fc9ddf78a1e988dac52e2dac162b0ede4fd74ab"
    script = (
        "import sys; from evenmind.models import hf; from evenmind.core.models import Model;"
        "facts = hf.describe(Model(hf='google/flan-t5-small'));"
        "print(facts.revision, facts.context, 'torch' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).split() == [
        commit,
        "None",
        "False",
    ]


def test_a_gated_model_says_how_to_get_it(monkeypatch):
    from huggingface_hub.errors import GatedRepoError

    def refuse(*_, **__):
        raise GatedRepoError.__new__(GatedRepoError)

    monkeypatch.setattr("huggingface_hub.hf_hub_download", refuse)
    with pytest.raises(EvenmindError, match=r"is gated.*huggingface.co/mental/mental-roberta-base.*HF_TOKEN"):
        hf.describe(Model(hf="mental/mental-roberta-base"))


@pytest.mark.parametrize(
    ("architecture", "changes", "asked", "message"),
    [
        ("bert", {}, REQUESTS[0], "cannot answer a prompt"),
        ("llama", {"hf": "./absent"}, REQUESTS[0], "there is no folder"),
        ("llama", {"hf": "."}, REQUESTS[0], "config.json is missing"),
        ("llama", {"params": {"top_p": 0.5}}, REQUESTS[0], "no `params`"),
        ("llama", {}, Request(user="swamped " * 200), "Set a lower `context`"),
        ("llama", {}, Request(user="swamped", choices=("甲", "乙")), "cannot tell"),
    ],
)
def test_bad_input_is_explained_without_the_text(tmp_path, architecture, changes, asked, message):
    with pytest.raises(EvenmindError, match=message) as caught:
        ask(hf, replace(tiny(architecture, tmp_path), **changes), Task(), [asked])
    assert "swamped" not in str(caught.value)


def test_damaged_weights_are_explained(tmp_path):
    model = tiny("t5", tmp_path)
    weights = tmp_path / "tiny/model.safetensors"
    weights.write_bytes(weights.read_bytes()[:-100])
    with pytest.raises(EvenmindError, match="damaged"):
        ask(hf, model, Task(), REQUESTS)
