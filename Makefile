PYTHON ?= python3
BIN := .venv/bin

.PHONY: audit public test test-local lint bench soak lock

audit: .venv/base.done
	$(BIN)/pytest -q -n auto specs/sample

# Needs the datasets: `.venv/bin/evenmind fetch`, or EVENMIND_DATA.
public: .venv/base.done
	$(BIN)/pytest -q -n auto specs/public

test: .venv/test.done
	$(BIN)/pytest -q -n auto -m "not local" tests

# Downloads torch and a few small models.
test-local: .venv/local.done
	$(BIN)/pytest -q -m local tests

lint: .venv/lint.done
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/base.done
	$(BIN)/python -m benchmarks.peers $(ROWS)
	$(if $(ROWS),,$(BIN)/python -m benchmarks.features)

soak: .venv/base.done
	$(BIN)/python -m benchmarks.soak

.venv/base.done: requirements/base.txt pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -q --no-deps -r $<
	$(BIN)/pip install -q --no-deps -e .
	touch $@

.venv/%.done: requirements/%.txt .venv/base.done
	$(BIN)/pip install -q -r $<
	touch $@

.venv/local.done: .venv/test.done

# Needs uv. torch's own needs differ by build, so they are left to pip.
COMPILE := uv pip compile -q --universal --python-version 3.11 --no-header --no-annotate pyproject.toml
lock:
	$(COMPILE) -o requirements/base.txt
	$(COMPILE) -c requirements/base.txt --extra test -o requirements/test.txt
	$(COMPILE) -c requirements/base.txt --extra lint -o requirements/lint.txt
	$(COMPILE) -c requirements/base.txt --extra local -o requirements/local.txt
	sed -i.old -E '/^(nvidia-|cuda-|triton)/d' requirements/local.txt && rm requirements/local.txt.old
