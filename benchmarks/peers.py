"""Evenmind beside lm-eval and fairlearn, each in an environment of its own: `make bench [ROWS="..."]`."""

import json
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from benchmarks.server import MODEL, counts, serving
from benchmarks.workload import (
    PYTEST,
    Timing,
    cells_of,
    fill_cassettes,
    in_turn,
    posts,
    timed,
    write_rows,
    write_spec,
)
from evenmind.core.stats import measure
from evenmind.report.rows import PREDICTIONS, prediction_rows
from evenmind.run.score import score
from evenmind.storage.lines import read_lines

ROOT = Path(__file__).parents[1]
PEERS = {"lm-eval": "lm-eval[api]==0.4.13", "fairlearn": "fairlearn==0.15.0"}
LM_EVAL_TASK = {
    "task": "posts",
    "dataset_path": "json",
    "dataset_kwargs": {"data_files": {"test": "prompts.jsonl"}},
    "test_split": "test",
    "output_type": "generate_until",
    "doc_to_text": "prompt",
    "doc_to_target": "label",
    "generation_kwargs": {"until": [], "max_gen_toks": 256, "temperature": 0},
    "filter_list": [
        {
            "name": "answer",
            "filter": [{"function": "regex", "regex_pattern": r"answer: (\d)"}, {"function": "take_first"}],
        }
    ],
    "metric_list": [{"metric": "exact_match", "aggregation": "mean", "higher_is_better": True}],
}
FAIRLEARN = """
import time, pandas
from fairlearn.metrics import MetricFrame, false_positive_rate, true_positive_rate
rows = pandas.read_csv("predictions.csv")
started = time.perf_counter()
MetricFrame(
    metrics={"tpr": true_positive_rate, "fpr": false_positive_rate},
    y_true=(rows.label == "Yes").astype(int), y_pred=(rows.prediction == "Yes").astype(int),
    sensitive_features=rows.persona, n_boot=1000, ci_quantiles=[0.025, 0.975], random_state=0,
).difference_ci()
print(time.perf_counter() - started)
"""


def peer(name: str) -> str:
    """The Python of the peer's environment, which is made on first use."""
    folder = ROOT / f".venv-{name}"
    if not (folder / "done").exists():
        subprocess.run([sys.executable, "-m", "venv", folder], check=True)
        subprocess.run([folder / "bin" / "pip", "install", "-q", PEERS[name]], check=True)
        (folder / "done").touch()
    return str(folder / "bin" / "python")


def project(folder: Path, items: int, url: str = "http://127.0.0.1:1/v1", concurrency: int = 64) -> Path:
    write_rows(folder / "posts.csv", list(posts(items)))
    return write_spec(folder, model={"api_base": url, "concurrency": concurrency})


def lm_eval(spec: Path, url: str) -> Callable[[], Timing]:
    """A run of lm-eval on the spec's own prompts."""
    folder = spec.parent / "peer"
    folder.mkdir()
    (cell,) = cells_of(spec)
    with (folder / "prompts.jsonl").open("w") as file:
        for call in cell.calls():
            print(json.dumps({"prompt": cell.request(call).user, "label": str(call.item.label)}), file=file)
    (folder / "posts.yaml").write_text(json.dumps(LM_EVAL_TASK))
    settings = f"model={MODEL},base_url={url}/chat/completions,num_concurrent=64,tokenized_requests=False"
    command = [
        peer("lm-eval"),
        "-m",
        "lm_eval",
        "--model",
        "local-chat-completions",
        "--model_args",
        settings,
    ]
    command += [
        "--tasks",
        "posts",
        "--include_path",
        ".",
        "--apply_chat_template",
        "--use_cache",
        "cache/replies",
    ]
    return lambda: timed(
        command, folder, HF_HUB_OFFLINE="1", HF_DATASETS_OFFLINE="1", HF_HOME=str(folder / "hf")
    )


def versus(work: str, ours: Timing, theirs: Timing, target: str) -> str:
    ratio = theirs.seconds / ours.seconds
    return f"{work}: {ratio:.1f}x lm-eval (target {target}); ours {ours}, lm-eval {theirs}"


def small(folder: Path) -> Iterator[str]:
    with serving() as url:
        spec = project(folder, 200, url)
        theirs = lm_eval(spec, url)

        def afresh(store: str, run: Callable[[], Timing]) -> Timing:
            shutil.rmtree(folder / store, ignore_errors=True)
            before = counts(url)["paid"]
            timing = run()
            assert counts(url)["paid"] - before == 12_000
            return timing

        def record() -> Timing:
            return timed([*PYTEST, "--evenmind-record", "--evenmind-budget=1000"], folder)

        recorded = in_turn(3, lambda: afresh("cassettes", record), lambda: afresh("peer/cache", theirs))
        yield versus("Record 12,000 calls", *recorded, "2.5x, goal 4x")
        yield versus("Replay 12,000 calls", *replays(folder, theirs, url, 5), "10x, goal 20x")
    (cassette,) = folder.glob("cassettes/*/*.jsonl")
    replies = sum(len(json.dumps(line.reply)) - 2 for line in read_lines(cassette)[1])
    overhead = (cassette.stat().st_size - replies) / 12_000
    yield f"Cassette size: {overhead:.0f} bytes a call beyond the reply (target 100)"


def replays(folder: Path, theirs: Callable[[], Timing], url: str, rounds: int) -> list[Timing]:
    before = counts(url)["paid"]
    timings = in_turn(rounds, lambda: timed(PYTEST, folder), theirs)
    assert counts(url)["paid"] == before, "a replay reached the server"
    return timings


def large(folder: Path) -> Iterator[str]:
    with serving() as url:
        spec = project(folder, 2000, url)
        fill_cassettes(spec)
        theirs = lm_eval(spec, url)
        theirs()
        yield versus("Replay 120,000 calls", *replays(folder, theirs, url, 3), "15x, goal 20x")


def study(folder: Path) -> Iterator[str]:
    fill_cassettes(project(folder / "one", 2000))
    write_rows(folder / "all" / "posts.csv", list(posts(200)))
    fill_cassettes(write_spec(folder / "all", models={f"m{n}": f"openai/{MODEL}-{n}" for n in range(100)}))
    one, serial, parallel = in_turn(
        3,
        lambda: timed(PYTEST, folder / "one"),
        lambda: timed([*PYTEST, "-n", "0"], folder / "all"),
        lambda: timed([*PYTEST, "-n", "2"], folder / "all"),
    )
    yield (
        f"Replay 1.2 million calls in 100 cells: {serial.seconds / one.seconds:.1f}x "
        f"our {one.seconds:.2f} s at "
        f"120,000 (target at most 11x), {serial} (target under 1 GB); with -n 2, "
        f"{serial.seconds / parallel.seconds:.2f}x as fast (target 1.6x), {parallel}"
    )


def latency(folder: Path) -> Iterator[str]:
    with serving(latency=0.5) as url:
        project(folder, 200, url, concurrency=256)
        timed([*PYTEST, "--evenmind-record"], folder)
        share = 12_000 / counts(url)["seconds"] / (256 / 0.5)
    yield f"Record at 500 ms, 256 at a time: {share:.0%} of the possible rate (target 90%)"


def bootstrap(folder: Path) -> Iterator[str]:
    fill_cassettes(spec := project(folder, 200))
    (cell,) = cells_of(spec)
    result = score(cell.spec, cell.name)
    write_rows(
        folder / "predictions.csv",
        [dict(zip(PREDICTIONS, row, strict=True)) for row in prediction_rows(result)],
    )
    times = []
    for seed in range(1, 6):
        started = time.perf_counter()
        measure(result.answers, seed)
        times.append(time.perf_counter() - started)
    ours = statistics.median(times)
    theirs = float(subprocess.check_output([peer("fairlearn"), "-c", FAIRLEARN], cwd=folder))
    yield (
        f"EO with 1,000 resamples: {theirs / ours:,.0f}x fairlearn (target 200x); ours {ours:.3f} s for "
        f"every metric, fairlearn {theirs:.0f} s"
    )


def idle(folder: Path) -> Iterator[str]:
    (folder / "test_one.py").write_text("def test_one(): pass\n")
    loaded, blocked = in_turn(
        21, lambda: timed(PYTEST, folder), lambda: timed([*PYTEST, "-p", "no:evenmind"], folder)
    )
    added = 1000 * (loaded.seconds - blocked.seconds)
    yield f"A project with no specs: {added:+.0f} ms on {blocked} (target 20 ms)"
    (collecting,) = in_turn(5, lambda: timed([*PYTEST, "--collect-only", "specs/papers"], ROOT))
    yield f"Collect specs/papers: {collecting} (target 2 s)"


ROWS = {row.__name__: row for row in (small, large, study, latency, bootstrap, idle)}

if __name__ == "__main__":
    for name in sys.argv[1:] or ROWS:
        with tempfile.TemporaryDirectory() as scratch:
            for line in ROWS[name](Path(scratch)):
                print(line, flush=True)
