import numpy as np
import sklearn.linear_model  # noqa: F401 - a limit reaches only the libraries that are loaded
from threadpoolctl import threadpool_limits

from evenmind.cli import main


def test_the_number_of_threads_does_not_change_the_weights(shared, tmp_path, monkeypatch):
    monkeypatch.setenv("EVENMIND_DATA", str(shared / "datasets"))
    for threads in (1, 2):
        recipe = tmp_path / f"{threads}.yaml"
        recipe.write_text(f"task: dreaddit\nmethod: tfidf\noutput: on-{threads}\n")
        with threadpool_limits(threads):
            assert main(["train", str(recipe)]) == 0
    one, two = (np.load(tmp_path / f"on-{threads}/weights/coefficients.npy") for threads in (1, 2))
    assert np.array_equal(one, two)
