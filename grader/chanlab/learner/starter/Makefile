# `chanlab init` leaves .chanlab/command, which runs the chanlab that made this course.
CHANLAB ?= $(if $(shell command -v chanlab),chanlab,sh .chanlab/command)

.PHONY: check watch hint

check: # the first unsolved step, or LAB=pubsub, or LAB=pubsub/3
	@$(CHANLAB) check $(LAB)

watch hint:
	@$(CHANLAB) $@ $(LAB)
