# What a learner needs of make. The kit's Makefile and each handout's include it.
# Paths stay relative throughout, so that the folder's own path may have spaces.
BIN := .venv/bin
CHANLAB := $(BIN)/chanlab

.PHONY: start check watch hint help setup
.NOTPARALLEL:
.DELETE_ON_ERROR:

start: setup ## set everything up, and check the first unsolved step
	@$(CHANLAB) check || [ $$? -eq 1 ]

check: setup ## grade the first unsolved step, or LAB=pubsub, or LAB=pubsub/3
	@$(CHANLAB) check $(LAB)

watch: setup ## check the step that you are on each time you save it (LAB= to start elsewhere)
	@$(CHANLAB) watch $(LAB)

hint: setup ## give the next hint for the step that you are on, or for LAB=pubsub/3
	@$(CHANLAB) hint $(LAB)

help: ## list these targets
	@sed -nE 's/^([a-z-]+):.*## (.*)/  make \1|\2/p' scripts/learner.mk Makefile | \
		awk -F'|' '{printf "%-16s %s\n", $$1, $$2}'

setup: ## install what is missing, and nothing else
	@bash scripts/setup
	@$(MAKE) --silent --no-print-directory compile_flags.txt

compile_flags.txt: harness/flags.mk .venv/installed
	@trap '' INT; $(BIN)/python -c 'import chanlab.learner.scaffold as p; print(p.editor_flags(), end="")' >$@
