# Builds the runner, which loads a program and searches its schedules. The grader runs this for you.
#   make SANITIZER=tsan|asan|none CC=clang [OUT=folder]
include flags.mk

SANITIZER ?= tsan
OUT ?= build/$(SANITIZER)
# Naming places needs libdw. A build without it gives its own SYMBOLS and no SYMBOL_LIBRARIES.
SYMBOLS ?= debug/symbols.c debug/variables.c debug/values.c
SYMBOL_LIBRARIES ?= -ldw

SIMULATOR := $(wildcard core/*.c sim/*.c sim/search/*.c posix/*.c testing/*.c) arch/context.S \
	debug/dump.c debug/image.c debug/stack.c debug/unwind.c debug/unwind_tables.c $(SYMBOLS) \
	sanitizer/unchecked.c $(sort sanitizer/none.c sanitizer/$(SANITIZER).c)
MAIN ?= $(wildcard runner/*.c) confine/kernel.c confine/runner.c
OBJECTS := $(patsubst %,$(OUT)/%.o,$(SIMULATOR) $(MAIN))

$(OUT)/chanlab-runner: $(OBJECTS)
	$(CC) $(EXTRA) $^ $(RUNNER) $(RUNNER_$(SANITIZER)) $(SYMBOL_LIBRARIES) -o $@

$(OUT)/%.o: % flags.mk
	@mkdir -p $(@D)
	$(CC) $(EXTRA) $(HARNESS_SIM) $(HARNESS_$(SANITIZER)) -MMD -c $< -o $@

-include $(OBJECTS:.o=.d)
