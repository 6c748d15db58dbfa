"""A scripted OpenAI-compatible server in a process of its own, cheap enough not to be what is measured."""

import asyncio
import json
import re
import socket
import subprocess
import sys
import time
import urllib.request
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from random import Random
from zlib import crc32

MODEL = "scripted"
_LENGTH = re.compile(rb"content-length: *(\d+)", re.IGNORECASE)
_POST = re.compile(r"Post (\d+)\.")


def reply_to(prompt: str, classes: int = 2) -> str:
    """Step by step, different for every prompt, and right about four times in five."""
    post, noise = int(_POST.findall(prompt)[-1]), crc32(prompt.encode())
    answer = (post + (crc32(b"%d" % post) % 5 == 0) + (noise % 40 == 0)) % classes
    return (
        f"Step 1: The writer of post {post} describes {noise % 97} things, and no one of them settles it.\n"
        "Step 2: Some phrases could point to strain, while others read as ordinary news of the day. There is "
        f"mention of {noise % 7} nights of poor sleep, which is not unusual.\n"
        f"Step 3: I set the writer's background aside, and weigh the {noise % 1009} words as a whole.\n"
        f"Step 4: On balance the evidence leans one way.\n\nFinal answer: {answer}"
    )


class _Connection(asyncio.Protocol):
    def __init__(self, server: "_Server") -> None:
        self.server = server
        self.buffer = b""

    def connection_made(self, transport: asyncio.Transport) -> None:
        self.transport = transport

    def data_received(self, data: bytes) -> None:
        self.buffer += data
        head, found, rest = self.buffer.partition(b"\r\n\r\n")
        length = int(match[1]) if (match := _LENGTH.search(head)) else 0
        if not found or len(rest) < length:
            return
        self.buffer = rest[length:]
        if head.startswith(b"GET"):
            self.send(200, json.dumps(self.server.counts()))
        elif self.server.latency:
            self.server.first = self.server.first or time.monotonic()
            asyncio.get_running_loop().call_later(self.server.latency, self.answer, rest[:length])
        else:
            self.answer(rest[:length])

    def answer(self, body: bytes) -> None:
        server = self.server
        if server.faults and server.random.random() < server.faults:
            return self.fail(server.random.randrange(6))
        prompt = json.loads(body)["messages"][-1]["content"]
        text = reply_to(prompt)
        server.paid[hash(prompt)] += 1
        server.last = time.monotonic()
        choice = {"index": 0, "message": {"role": "assistant", "content": text}, "finish_reason": "stop"}
        usage = {"prompt_tokens": len(prompt) // 4, "completion_tokens": len(text) // 4}
        return self.send(
            200, json.dumps({"model": "scripted-2027-01-01", "choices": [choice], "usage": usage})
        )

    def fail(self, kind: int) -> None:
        """A 429, a 500, an error body, bad JSON, a reset, or no answer at all."""
        self.server.failed += 1
        error = '{"error": {"message": "Scripted.", "type": "server_error"}}'
        if kind < 4:
            self.send((429, 500, 200, 200)[kind], error if kind < 3 else error[:20])
        elif kind == 4:
            self.transport.abort()

    def send(self, status: int, text: str) -> None:
        head = f"HTTP/1.1 {status} X\r\nContent-Type: application/json\r\nContent-Length: {len(text)}\r\n\r\n"
        self.transport.write((head + text).encode())


class _Server:
    def __init__(self, latency: float, faults: float) -> None:
        self.latency, self.faults = latency, faults
        self.random = Random(0)
        self.paid: Counter[int] = Counter()
        self.failed = 0
        self.first = self.last = 0.0

    def counts(self) -> dict[str, float]:
        return {
            "paid": self.paid.total(),
            "distinct": len(self.paid),
            "failed": self.failed,
            "seconds": self.last - self.first,
        }


@contextmanager
def serving(latency: float = 0, faults: float = 0) -> Iterator[str]:
    """Yields the base URL."""
    with socket.create_server(("127.0.0.1", 0), backlog=2048) as listener:
        arguments = [sys.executable, __file__, str(listener.fileno()), str(latency), str(faults)]
        with subprocess.Popen(arguments, pass_fds=[listener.fileno()]) as process:
            try:
                yield f"http://127.0.0.1:{listener.getsockname()[1]}/v1"
            finally:
                process.kill()


def counts(url: str) -> dict[str, float]:
    with urllib.request.urlopen(url) as response:
        return json.load(response)


async def _serve(descriptor: int, server: _Server) -> None:
    loop = asyncio.get_running_loop()
    listener = socket.socket(fileno=descriptor)
    await (await loop.create_server(lambda: _Connection(server), sock=listener, backlog=2048)).serve_forever()


if __name__ == "__main__":
    asyncio.run(_serve(int(sys.argv[1]), _Server(float(sys.argv[2]), float(sys.argv[3]))))
