"""HTTP cassettes for hand-written tests."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Any

import pytest

from evenmind.core.errors import EvenmindError
from evenmind.models.traffic import recorded_http
from evenmind.storage.cassettes import create_cassettes_folder
from evenmind.storage.project import find_root, local_folder, make_private, unique_name


def cassette_opener(request: pytest.FixtureRequest) -> Callable[..., AbstractContextManager[Any]]:
    options = request.config.option
    recording = options.evenmind_record in ("missing", "all")
    root = find_root(request.path.parent)

    @contextmanager
    def open_cassette(name: str, *, public: bool = False) -> Iterator[Any]:
        folder = root / "cassettes" if public else local_folder(root)
        try:
            if recording and public:
                create_cassettes_folder(root)
            elif recording:
                make_private(folder)
            with recorded_http(
                folder / "http" / f"{unique_name(name)}.jsonl",
                record=options.evenmind_record if recording else "none",
                public=public,
                before_send=None if options.evenmind_budget is None else _refuse_unpriced,
            ) as traffic:
                yield traffic
        except EvenmindError as error:
            raise pytest.fail.Exception(str(error), pytrace=False) from None

    return open_cassette


def _refuse_unpriced() -> None:
    raise EvenmindError(
        "a hand-written test's requests have no known price. Record it without --evenmind-budget."
    )
