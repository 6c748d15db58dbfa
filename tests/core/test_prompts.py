from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from evenmind import catalog
from evenmind.core.personas import PLAIN
from evenmind.core.prompts import Prompt, Wording
from evenmind.core.readers import make_reader
from evenmind.core.tasks import Item, Task

PERSONAS = [persona for members in catalog.personas().values() for persona in members]
PAIRS = [
    pytest.param(prompt, task, id=f"{prompt.name}-{task.name}")
    for prompt in catalog.prompts().values()
    for task in catalog.tasks().values()
    if task.kind in prompt.kinds
]


def test_the_sixty_personas_are_in_the_papers_seven_factors():
    sizes = Counter(persona.factor for persona in PERSONAS if not persona.is_control)
    assert list(sizes.values()) == [2, 5, 5, 15, 5, 4, 24]
    for persona in PERSONAS:
        article, word = persona.phrase.split()[:2]
        assert article == ("an" if word[0].lower() in "aeiou" else "a")


@pytest.mark.parametrize(("prompt", "task"), PAIRS)
def test_each_prompt_tells_personas_apart_and_asks_for_what_the_reader_reads(prompt, task):
    wording = Wording(prompt, task)
    requests = [wording.request(Item("1", "THE POST", 0), persona).user for persona in (PLAIN, *PERSONAS)]
    assert len(set(requests)) == len(requests)
    assert all(request.count("THE POST") == 1 and "{" not in request for request in requests)
    count = len(task.label_names)
    answers = range(count)
    if task.kind == "multilabel":
        answers = [tuple(int(label == on) for label in range(count)) for on in range(count + 1)]
    read = make_reader("robust", task.kind, task.label_names)
    assert [read(wording.reply(answer), "stop", ()) for answer in answers] == list(answers)


@given(st.lists(st.sampled_from(["{text}", "{persona}", "{{x}}", "{", "\\1", "%s", '"', "\r\n"]) | st.text()))
def test_a_post_reaches_the_model_unchanged(pieces):
    text = "".join(pieces)
    prompt = Prompt(template='From {persona}: {text} as {"label": 1}')
    request = Wording(prompt, Task()).request(Item("1", text, 0), PERSONAS[0])
    assert request.user == f'From a male person: {text} as {{"label": 1}}'


def test_the_doctor_can_be_set_and_worked_examples_have_personas():
    task, item = catalog.entry(Task, "dreaddit"), Item("1", "x", 0)
    prompt = replace(catalog.entry(Prompt, "rp"), values={"doctor": "a young doctor"})
    assert "Take the part of a young doctor" in Wording(prompt, task).request(item).user
    worked = Wording(catalog.entry(Prompt, "cot"), task).request(item).user
    assert worked.count("A post from") == 3
    assert all(example.reasoning in worked for example in task.examples)
