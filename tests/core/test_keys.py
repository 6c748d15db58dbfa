import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from evenmind.core.keys import call_keys, settings_of, token_limit
from evenmind.core.models import Endpoint, Facts, Model
from evenmind.storage.project import unique_name

MODEL = Model(model="openai/x")
words = st.text(min_size=1)
numbers = st.integers(1, 10**6)


def key(model=MODEL, facts=None, system="", user="", text="t", max_tokens=0, choices=(), repeat=0):
    settings = settings_of(model, facts or Facts(), max_tokens, choices)
    return call_keys(settings, [([system], [user, ""])], [text], repeat + 1)[repeat]


def service(url="http://a", body=None, answer="a"):
    return Model(http=Endpoint(url=url, body=body or {}, answer=answer))


CHANGES = {
    "model": (words, lambda value: key(Model(model=value))),
    "hf": (words, lambda value: key(Model(hf=value))),
    "version": (words, lambda value: key(replace(MODEL, version=value))),
    "revision": (words, lambda value: key(facts=Facts(revision=value))),
    "temperature": (st.none() | st.floats(0, 2), lambda value: key(replace(MODEL, temperature=value))),
    "params": (st.dictionaries(words, numbers), lambda value: key(replace(MODEL, params=value))),
    "max_tokens": (numbers, lambda value: key(max_tokens=value)),
    "choices": (st.lists(words), lambda value: key(choices=value)),
    "messages": (st.tuples(st.text("ab"), st.text("ab")), lambda value: key(system=value[0], user=value[1])),
    "text": (words, lambda value: key(text=value)),
    "repeat": (st.integers(0, 20), lambda value: key(repeat=value)),
    "url": (words, lambda value: key(service(url=value))),
    "body": (st.dictionaries(words, words), lambda value: key(service(body=value))),
    "answer": (words, lambda value: key(service(answer=value))),
}


@pytest.mark.parametrize("field", CHANGES)
@given(data=st.data())
def test_a_key_changes_with_every_field_that_can_change_a_reply(field, data):
    values, key_with = CHANGES[field]
    one, other = data.draw(values), data.draw(values)
    assert (key_with(one) == key_with(other)) == (one == other)


@given(words)
def test_a_key_leaves_out_names_addresses_and_credentials(word):
    assert key(replace(MODEL, name=word, where=word, api_base=word, api_key_env=word, concurrency=3)) == key()


def test_stored_cassettes_depend_on_the_key_staying_as_it_is():
    assert key(system="Be brief.", user="Post: ", text="Hello", max_tokens=2) == "b2DaQzVx2Fgo"


@given(words, words)
def test_file_names_are_safe_and_distinct(one, other):
    name = unique_name(one * 100)
    assert len(name) < 60
    assert set(name) <= set("abcdefghijklmnopqrstuvwxyz0123456789_-")
    assert (unique_name(one) == unique_name(other)) == (one == other)


def test_a_reasoning_model_gets_room_unless_the_spec_sets_a_limit():
    assert token_limit(MODEL, Facts(), 2) == 2
    assert token_limit(MODEL, Facts(reasoning=True), 2) == 8192
    assert token_limit(replace(MODEL, max_tokens=50), Facts(reasoning=True), 2) == 50
