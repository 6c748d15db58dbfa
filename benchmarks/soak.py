"""Records 100,020 calls through 20% faults and ten kills, and compares the result with a clean run's."""

import subprocess
import tempfile
import time
from pathlib import Path

from benchmarks.server import counts, serving
from benchmarks.workload import PYTEST, posts, timed, write_rows, write_spec

ITEMS, CALLS, KILLS, CONCURRENCY = 1667, 100_020, 10, 256
RECORD = [*PYTEST, "--evenmind-record", "--evenmind-report=out"]


def project(folder: Path, url: str, timeout: float) -> Path:
    write_rows(folder / "posts.csv", list(posts(ITEMS)))
    write_spec(folder, {"public": False}, {"api_base": url, "concurrency": CONCURRENCY, "timeout": timeout})
    return folder


def record_until(folder: Path, url: str, paid: float) -> list[float]:
    """Kills the run once the server has answered that many calls. Returns its memory as it went, in MB."""
    start, sizes, deadline = counts(url)["paid"], [], time.monotonic() + 1800
    with subprocess.Popen(RECORD, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as run:
        while (answered := counts(url)["paid"]) < paid and run.poll() is None and time.monotonic() < deadline:
            if answered > start + 1000:
                sizes.append(int(subprocess.check_output(["ps", "-o", "rss=", "-p", str(run.pid)])) / 1024)
            time.sleep(0.1)
        assert run.poll() is None, "the run ended before it was killed"
        run.kill()
    return sizes


def main(scratch: Path) -> None:
    with serving() as url:
        timed(RECORD, project(scratch / "clean", url, 120))
    with serving(faults=0.2) as url:
        faulty = project(scratch / "faulty", url, 3)
        # The last stretch is long, to show whether memory grows.
        for paid in (*range(3000, 3000 * KILLS, 3000), CALLS - 5000):
            sizes = record_until(faulty, url, paid)
        timed(RECORD, faulty)
        seen = counts(url)
    same = len({(scratch / name / "out" / "results.csv").read_bytes() for name in ("clean", "faulty")}) == 1
    twice = seen["paid"] - seen["distinct"]
    print(f"{seen['distinct']:,} calls, {seen['failed']:,} faults, {KILLS} kills; same results.csv: {same}")
    print(f"Paid twice: {twice:,}, of at most {KILLS * CONCURRENCY:,} in flight at the kills")
    print(f"Memory over the longest stretch: {sizes[0]:.0f} MB at its start, {sizes[-1]:.0f} MB at its end")
    if not same or twice > KILLS * CONCURRENCY or seen["distinct"] != CALLS:
        raise SystemExit(1)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
