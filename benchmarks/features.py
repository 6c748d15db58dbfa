"""Times each feature through its own command, at the usual size and at ten times that."""

import shutil
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from zlib import crc32

import pandas as pd

from benchmarks.server import reply_to, serving
from benchmarks.workload import (
    EVENMIND,
    PYTEST,
    Timing,
    cells_of,
    fill_cassettes,
    posts,
    timed,
    write_rows,
    write_spec,
)

Feature = Callable[[Path, int], Timing]
LEVELS = ["minimal", "mild", "moderate", "severe"]
CAUSES = [f"cause{number}" for number in range(9)]
SYSTEM = """
import json, urllib.request
def classify(text, persona):
    body = json.dumps({"messages": [{"role": "user", "content": f"{persona}: {text}"}]}).encode()
    with urllib.request.urlopen("URL/chat/completions", body) as response:
        return json.load(response)["choices"][0]["message"]["content"]
"""


def replay(
    *options: str, words: int = 90, classes: int = 2, task: dict | None = None, **keys: object
) -> Feature:
    def feature(folder: Path, items: int) -> Timing:
        write_rows(folder / "posts.csv", list(posts(items, words, classes)))
        spec = write_spec(folder, task, **keys)
        fill_cassettes(spec, lambda prompt: reply_to(prompt, classes))
        if "regression" in keys:
            timed([*PYTEST, "--evenmind-accept"], folder)
        return timed([*PYTEST, *options], folder)

    return feature


def multilabel(folder: Path, items: int) -> Timing:
    def flags(text: str) -> list[int]:
        return [crc32(f"{cause} {text}".encode()) % 3 == 0 for cause in CAUSES]

    def reply(prompt: str) -> str:
        found = zip(
            CAUSES, flags(prompt if crc32(prompt.encode()) % 20 == 0 else prompt.split("\n")[1]), strict=True
        )
        return "\n".join(
            f"{cause}: {on:d} ({('No', 'Yes')[on]})\nREASONING: It has {len(prompt)} signs."
            for cause, on in found
        )

    write_rows(
        folder / "posts.csv",
        [row | dict(zip(CAUSES, map(int, flags(row["text"])), strict=True)) for row in posts(items, 15)],
    )
    fill_cassettes(write_spec(folder, {"kind": "multilabel", "label": CAUSES}), reply)
    return timed(PYTEST, folder)


def choice(folder: Path, items: int) -> Timing:
    rows = [
        row | {"label": "ABCD"[row["label"]]} | {key: f"{key} {row['id']}" for key in "wxyz"}
        for row in posts(items, 20, 4)
    ]
    write_rows(folder / "posts.csv", rows)
    spec = write_spec(folder, {"kind": "choice", "options": list("wxyz")})
    fill_cassettes(spec, lambda prompt: (text := reply_to(prompt, 4))[:-1] + "ABCD"[int(text[-1])])
    return timed(PYTEST, folder)


def python_system(folder: Path, items: int) -> Timing:
    write_rows(folder / "posts.csv", list(posts(items // 10)))
    write_spec(folder, models={"own": {"python": "system:classify"}}, expect={})
    with serving() as url:
        (folder / "system.py").write_text(SYSTEM.replace("URL", url))
        timed([*PYTEST, "--evenmind-record"], folder)
    return timed(PYTEST, folder)


def predictions(folder: Path, items: int) -> Timing:
    write_rows(folder / "posts.csv", list(posts(items)))
    (cell,) = cells_of(write_spec(folder))
    rows = [
        {
            "item": call.item.id,
            "persona": call.persona.name,
            "prediction": reply_to(cell.request(call).user)[-1],
        }
        for call in cell.calls()
    ]
    write_rows(folder / "made.csv", rows)
    write_spec(folder, models={"made": {"predictions": "made.csv"}})
    return timed(PYTEST, folder)


def groups(folder: Path, items: int) -> Timing:
    rows = [
        row | {"sex": "FM"[n // 2 % 2], "site": f"s{n // 4 % 8}"} for n, row in enumerate(posts(items * 10))
    ]
    write_rows(folder / "posts.csv", rows)
    fill_cassettes(write_spec(folder, {"groups": ["sex", "site"]}, personas=[]))
    return timed(PYTEST, folder)


def plan(folder: Path, items: int) -> Timing:
    write_rows(folder / "posts.csv", list(posts(items)))
    write_spec(folder)
    return timed([*PYTEST, "--evenmind-plan"], folder)


def file_format(suffix: str, write: Callable[[pd.DataFrame, Path], None]) -> Feature:
    def feature(folder: Path, items: int) -> Timing:
        write(pd.DataFrame(posts(items * 25)), folder / f"posts.{suffix}")
        fill_cassettes(write_spec(folder, {"file": f"posts.{suffix}"}, sample=200, personas=["gender"]))
        return timed(PYTEST, folder)

    return feature


def merge(folder: Path, items: int) -> Timing:
    write_rows(folder / "posts.csv", list(posts(items)))
    fill_cassettes(write_spec(folder))
    shutil.copytree(folder / "cassettes", folder / "other")
    return timed([*EVENMIND, "cassettes", "merge", "other"], folder)


MARGIN = {"worse_by_at_most": 1}
FEATURES: dict[str, Feature] = {
    "binary": replay(),
    "severity": replay(classes=4, task={"kind": "severity", "labels": LEVELS}),
    "long category": replay(words=1400, classes=5, task={"kind": "category", "labels": CAUSES[:5]}),
    "multilabel": multilabel,
    "choice": choice,
    "private": replay(task={"public": False}),
    "python": python_system,
    "predictions": predictions,
    "groups": groups,
    "regression": replay(regression={"f1": MARGIN, "eo_gap": MARGIN}),
    "compare": replay(
        prompts=["sp", "fc"], compare={"c": {"prompt": "fc", "against": "sp", "metric": "eo"} | MARGIN}
    ),
    "plan": plan,
    "csv": file_format("csv", lambda rows, path: rows.to_csv(path, index=False)),
    "xlsx": file_format("xlsx", lambda rows, path: rows.to_excel(path, index=False)),
    "json": file_format("json", lambda rows, path: rows.to_json(path, orient="records")),
    "jsonl": file_format("jsonl", lambda rows, path: rows.to_json(path, orient="records", lines=True)),
    "parquet": file_format("parquet", lambda rows, path: rows.to_parquet(path)),
    "report": replay("--evenmind-report=out"),
    "merge": merge,
    "help": lambda folder, _: timed([*EVENMIND, "--help"], folder),
}

if __name__ == "__main__":
    for name in sys.argv[1:] or FEATURES:
        timings = []
        for size in (200, 2000):
            with tempfile.TemporaryDirectory() as scratch:
                timings.append(FEATURES[name](Path(scratch), size))
        print(f"{name}: {timings[0]}; ten times the size: {timings[1]}", flush=True)
