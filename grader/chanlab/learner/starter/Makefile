.PHONY: check watch hint

check: # the first unsolved step, or LAB=pubsub, or LAB=pubsub/3
	@chanlab check $(LAB)

watch hint:
	@chanlab $@ $(LAB)
