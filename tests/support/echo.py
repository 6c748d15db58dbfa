"""A loopback service for users' own systems. Each reply is numbered, so that none can pass for another."""

import gzip
import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def completion(text):
    choice = {"index": 0, "finish_reason": "stop", "message": {"role": "assistant", "content": text}}
    return {"id": "1", "object": "chat.completion", "created": 0, "model": "scripted", "choices": [choice]}


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        self.body = self.rfile.read(int(self.headers.get("content-length", 0))).decode()
        with self.server.lock:
            self.server.seen.append(self)
            self.number = len(self.server.seen)
            scripted = self.server.script.pop(0) if self.server.script else None
        status, document, headers = scripted or self.server.answer(self)
        if status is None:
            self.close_connection = True
            return
        body = (
            gzip.compress(json.dumps(document).encode())
            if self.server.gzip
            else json.dumps(document).encode()
        )
        self.send_response(status)
        for name, value in {
            "content-type": "application/json",
            "content-length": len(body),
            **headers,
        }.items():
            self.send_header(name, str(value))
        if self.server.gzip:
            self.send_header("content-encoding", "gzip")
        self.end_headers()
        self.wfile.write(body)

    do_GET = do_POST

    def log_message(self, *args):
        pass


class Echo(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.lock = threading.Lock()
        self.seen = []
        self.script = []
        """(status, document, headers) for the next requests. None is the usual answer; no status, a reset."""
        self.gzip = False
        self.answer = lambda request: (200, completion(f"reply {request.number}"), {})

    def handle_error(self, *args):
        pass


@contextmanager
def echo():
    with Echo() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()
