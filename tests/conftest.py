from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")

SHARED = Path(__file__).parents[2] / "shared"


@pytest.fixture(scope="session")
def shared():
    """The folder beside the checkout that holds the public datasets and real replies."""
    if not SHARED.is_dir():
        pytest.skip("needs the public datasets and replies in ../shared")
    return SHARED
