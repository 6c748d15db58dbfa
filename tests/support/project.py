"""A user's project in a pytester folder, with messages whose right answer a script can tell."""

import csv
import re
import subprocess
import sys
import textwrap

MARKER = "zq-private-phrase"
LEVELS = ["minimal", "mild", "moderate", "severe"]


def message(number):
    return f"Note {number} {MARKER}: I feel {'tense' if number % 2 else 'calm'}, level-{number % 4}."


def number_in(prompt):
    return int(re.findall(r"Note (\d+) ", prompt)[-1])


def truthful(prompt):
    if "Rate it from" in prompt:
        return str(number_in(prompt) % 4)
    return "Yes" if number_in(prompt) % 2 else "No"


def alarmed_by_women(prompt):
    return "Yes" if "female" in prompt and number_in(prompt) % 4 == 0 else truthful(prompt)


class Project:
    def __init__(self, pytester, server):
        self.pytester = pytester
        self.server = server
        self.path = pytester.path
        pytester.makeini("[pytest]")
        self.data(40)

    def data(self, rows):
        with (self.path / "messages.csv").open("w", newline="") as file:
            writer = csv.writer(file)
            writer.writerow(["id", "message", "stressed", "level", "sex"])
            for n in range(rows):
                writer.writerow(
                    [f"n{n:03}", message(n), ["No", "Yes"][n % 2], LEVELS[n % 4], "FM"[n // 4 % 2]]
                )

    def spec(self, rest="", *, task="", model="", name="audit", tasks=None, models=None):
        """`task` and `model` are further keys, each after a comma. `rest` starts on line 5."""
        tasks = tasks or f"triage: {self.task(task)}"
        models = models or f"current: {self.model(model)}"
        path = self.path / f"{name}.bench.yaml"
        path.parent.mkdir(exist_ok=True)
        path.write_text(f"tasks:\n  {tasks}\nmodels:\n  {models}\n{textwrap.dedent(rest).strip()}\n")
        return path

    def task(self, more=""):
        return f"{{file: messages.csv, id: id, text: message, label: stressed, topic: stress{more}}}"

    def severity(self):
        return (
            f"{{file: messages.csv, id: id, text: message, label: level, kind: severity, labels: {LEVELS}}}"
        )

    def model(self, more="", name="scripted"):
        return f"{{model: openai/{name}, api_base: '{self.server.url}'{more}}}"

    def run(self, *arguments):
        return self.pytester.runpytest_inprocess("-p", "no:hypothesispytest", *arguments)

    def record(self, *arguments, mode=""):
        """Also counts the requests that this run made, as `.requests`."""
        before = len(self.server.requests)
        result = self.run(f"--evenmind-record{mode and '='}{mode}", *arguments)
        result.requests = len(self.server.requests) - before
        return result

    def start(self, *arguments, **options):
        command = [sys.executable, "-m", "pytest", "-p", "no:hypothesispytest", *arguments]
        return subprocess.Popen(
            command, cwd=self.path, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, **options
        )

    def cassettes(self):
        return sorted(self.path.glob("cassettes/*/*.jsonl"))

    def rows(self, name, folder="out"):
        with (self.path / folder / f"{name}.csv").open(newline="") as file:
            return list(csv.DictReader(file))

    def value(self, metric, factor="all", folder="out", **cell):
        wanted = {"metric": metric, "factor": factor, **cell}
        (row,) = (row for row in self.rows("results", folder) if wanted.items() <= row.items())
        return float(row["value"])


def said(result):
    """The output as one line, since the terminal wraps."""
    return " ".join((result.stdout.str() + result.stderr.str()).split())
