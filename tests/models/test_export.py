import openai
import pytest
import vcr
from vcr.errors import CannotOverwriteExistingCassetteException

from evenmind.core.models import Model, Reply, Request
from evenmind.models.export import export_vcr
from tests.support.echo import echo


def test_stock_vcrpy_replays_an_export_through_the_openai_client(tmp_path):
    exchanges = [
        (
            Request(user="naïve: 'a'\n- b 🙂\n\n", system="Be brief", max_tokens=8),
            Reply(text="Yes ✓", tokens=(5, 1)),
        ),
        (Request(user="second", max_tokens=8), Reply(text="No", finish="length", version="m-2")),
    ]
    path = tmp_path / "export.yaml"
    with echo() as server:
        params = {"seed": 1, "extra_body": {"top_k": 2}, "extra_headers": {"api-key": "marker"}}
        base = server.url.replace("//", "//me:marker@") + "/v1/"
        assert (
            export_vcr(path, Model(model="openai/org/m", api_base=base, params=params), iter(exchanges)) == 2
        )
        client = openai.OpenAI(base_url=server.url + "/v1", api_key="dummy", max_retries=0)

        def ask(request):
            return client.chat.completions.create(
                model="org/m", messages=request.messages, temperature=0.0, max_tokens=8, **params
            )

        with vcr.use_cassette(path, record_mode="none", match_on=["method", "uri", "body"]):
            with pytest.raises((CannotOverwriteExistingCassetteException, openai.APIConnectionError)):
                ask(Request(user="never asked"))
            second, first = (ask(request) for request, _ in exchanges[::-1])
        assert server.seen == []
    assert (first.choices[0].message.content, first.usage.total_tokens) == ("Yes ✓", 6)
    assert (second.choices[0].finish_reason, second.model) == ("length", "m-2")
    assert "marker" not in path.read_text()


@pytest.mark.parametrize("count", [0, 1])
def test_the_default_address_is_openais(tmp_path, count):
    path = tmp_path / "export.yaml"
    export_vcr(path, Model(model="gpt-4o-mini"), [(Request(user="a"), Reply(text="b"))] * count)
    with vcr.use_cassette(path, record_mode="none") as cassette:
        assert [sent.uri for sent in cassette.requests] == [
            "https://api.openai.com/v1/chat/completions"
        ] * count
