include scripts/learner.mk

export PREFIX ?= /usr/local

.PHONY: test verify lint format docs bench corpus tools install soak

test: tools ## run the kit's own tests
	@scripts/install-packages
	$(BIN)/pytest -q
	bats grader/tests/cli

verify: setup ## prove the labs at length: 20 seeds, 100,000 schedules, mutants (LAB= for one)
	$(CHANLAB) verify $(LAB) --seeds 20 --schedules 100000 --mutate

lint: tools ## check the format and soundness of all code
	@scripts/toolchain install lint
	@$(BIN)/lint-imports --no-cache
	@scripts/lint

format: tools ## lay out all code as lint wants it
	@scripts/toolchain install lint
	git ls-files '*.c' '*.h' | xargs "$$(scripts/toolchain path lint)/bin/clang-format" -i
	"$$(scripts/toolchain path lint)/bin/biome" format --write
	$(BIN)/ruff format

docs: setup ## update the output that lessons and docs show (PAGES= for some), and the table of labs
	$(BIN)/python grader/tests/update_docs.py $(PAGES)

bench: setup ## measure speed beside Go and shuttle; it needs Go 1.27 and Rust 1.100
	$(BIN)/python bench/loop.py
	$(BIN)/python bench/every_command.py
	$(BIN)/python bench/compare.py
	$(BIN)/python bench/beside_genmc.py
	$(BIN)/python bench/live/beside_go.py
	$(BIN)/python bench/classroom.py

corpus: setup ## measure the search on the bug corpus: 20 seeds, 100,000 schedules a twin
	$(BIN)/python bench/corpus.py

soak: setup ## run each lab's reference live for MINUTES (10), looking for hangs (LAB= for one)
	$(BIN)/python -m chanlab.authoring.soak --minutes $(or $(MINUTES),10) $(LAB)

install: ## install libchanlab under PREFIX (/usr/local), built by the toolchain or by CC
	@bash scripts/install-library $(if $(filter default,$(origin CC)),,"$(CC)")

tools: setup
	@$(MAKE) --silent --no-print-directory .venv/tools-installed

.venv/tools-installed: requirements-dev.lock .venv/installed
	@echo "Installing the development tools into .venv"
	@$(BIN)/python -m pip install --quiet --requirement requirements-dev.lock
	@touch $@
