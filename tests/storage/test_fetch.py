import hashlib
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from msgspec.structs import replace

from evenmind import catalog
from evenmind.core.errors import EvenmindError
from evenmind.storage import sources
from evenmind.storage.datasets import load_dataset
from evenmind.storage.fetch import fetch

CONTENT = b"text,label\nA made-up post,0\n"
TEST, TRAIN = "dreaddit/dreaddit_testing.csv", "dreaddit/dreaddit_training.csv"


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requested.append(self.path[1:])
        status, body = self.server.replies.get(self.path[1:], (200, CONTENT))
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments):
        pass


@pytest.fixture(autouse=True)
def server(tmp_path, monkeypatch):
    """Stands in for every address in the catalog."""
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requested, server.replies = [], {}
        address, checksum = f"http://127.0.0.1:{server.server_port}", hashlib.sha256(CONTENT).hexdigest()
        local = {
            name: replace(
                source, files={file: sources.Download(f"{address}/{file}", checksum) for file in source.files}
            )
            for name, source in sources.sources().items()
        }
        monkeypatch.setattr(sources, "sources", lambda: local)
        monkeypatch.setenv("EVENMIND_DATA", str(tmp_path))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def test_a_task_is_fetched_once_with_its_terms(server, capsys, tmp_path):
    fetch(["dreaddit"])
    fetch(["dreaddit"])
    assert server.requested == [TEST, TRAIN]
    assert load_dataset(catalog.tasks()["dreaddit"]).items[0].text == "A made-up post"
    assert (
        "Terms: No licence is stated. The authors ask to be cited.\n  Cite: Turcan" in capsys.readouterr().out
    )
    assert (tmp_path / "dreaddit/.gitignore").read_text() == "*\n"


def test_no_names_means_every_public_file_and_advice_on_the_rest(server, capsys, tmp_path):
    fetch([])
    assert sorted(server.requested) == sorted(
        file for source in sources.sources().values() for file in source.files
    )
    assert f"Save as: {tmp_path / 'swmh/test.csv'}" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("reply", "message"), [((200, b"Sign in"), "expected checksum"), ((404, b""), "404")]
)
def test_a_failed_download_saves_nothing_and_stops_no_other(server, tmp_path, reply, message):
    server.replies[TEST] = reply
    with pytest.raises(EvenmindError, match=message):
        fetch(["dreaddit"])
    assert {path.name for path in (tmp_path / "dreaddit").iterdir()} == {
        ".gitignore",
        "dreaddit_training.csv",
    }


def test_an_edited_file_is_not_overwritten(tmp_path):
    fetch(["dreaddit"])
    (tmp_path / TEST).write_text("edited")
    with pytest.raises(EvenmindError, match="differs from the published file"):
        fetch(["dreaddit"])
    assert (tmp_path / TEST).read_text() == "edited"


def test_a_gated_task_fails_with_instructions_until_its_file_is_there(server, capsys, tmp_path):
    with pytest.raises(EvenmindError, match="DEPTWEET cannot be downloaded"):
        fetch(["deptweet"])
    assert "Ask the authors" in capsys.readouterr().out
    (tmp_path / "deptweet").mkdir()
    (tmp_path / "deptweet/deptweet.csv").write_bytes(CONTENT)
    fetch(["deptweet", "sample-stress"])
    assert not server.requested


def test_a_misspelt_name_stops_before_any_download(server):
    with pytest.raises(EvenmindError, match="Did you mean 'dreaddit'"):
        fetch(["cams", "dredit"])
    assert not server.requested
