# Builds the live runtime, libchanlab.a. Run it in harness/; `chanlab run` does that for you.
#   make -f live/Makefile [SANITIZER=tsan] [CLANG=clang-19] [OUT=folder]
#   make -f live/Makefile install PREFIX=folder [DESTDIR=folder]
include flags.mk

CLANG ?= clang
SANITIZER ?= none
OUT ?= build/live-$(SANITIZER)
NM ?= nm
OBJCOPY ?= objcopy
# Naming places needs libdw. A build without it gives its own SYMBOLS.
SYMBOLS ?= debug/symbols.c

SOURCES_tsan := live/detector.c live/race_report.c sanitizer/unchecked.c
SOURCES := $(filter-out $(SOURCES_tsan),$(wildcard core/*.c live/*.c)) $(SOURCES_$(SANITIZER)) \
	arch/context.S debug/dump.c debug/image.c debug/stack.c $(SYMBOLS)
OBJECTS := $(patsubst %,$(OUT)/%.o,$(SOURCES))

# Every symbol that does not start with chanlab_, __ or _Z gets a prefix, so that none can clash
# with a program's. The code goes in a section of its own,
# which is how stacks leave its frames out.
$(OUT)/libchanlab.a: $(OBJECTS) live/Makefile
	rm -f $(OUT)/plain.a
	$(AR) rcs $(OUT)/plain.a $(OBJECTS)
	$(NM) --extern-only --defined-only --format=posix $(OBJECTS) | \
		awk 'NF > 1 && $$1 !~ /^(chanlab_|__|_Z)/ { print $$1, "chanlab__" $$1 }' >$(OUT)/prefixes
	$(OBJCOPY) --redefine-syms=$(OUT)/prefixes --rename-section=.text=chanlab_text $(OUT)/plain.a $@

$(OUT)/%.o: % flags.mk
	@mkdir -p $(@D)
	$(CLANG) $(EXTRA) $(HARNESS_LIVE) $(HARNESS_LIVE_$(SANITIZER)) -MMD -c $< -o $@

# The shell takes PREFIX from the environment, so that it may hold spaces.
export PREFIX DESTDIR
VERSION = $(shell sed -n 's/^version = "\(.*\)"/\1/p' ../pyproject.toml)
LIVE_HEADERS := include/go.h include/gonet.h $(wildcard live/include/*.h)

.PHONY: install
install: $(OUT)/libchanlab.a
	install -D -m 644 -t "$$DESTDIR$$PREFIX/lib" $<
	install -D -m 644 -t "$$DESTDIR$$PREFIX/include/chanlab" $(LIVE_HEADERS)
	install -D -m 644 -t "$$DESTDIR$$PREFIX/include/chanlab/chanlab" include/chanlab/macros.h
	install -d "$$DESTDIR$$PREFIX/lib/pkgconfig"
	{ printf 'prefix=%s\n' "$$PREFIX" | sed 's/ /\\ /g'; \
	  sed 's/@VERSION@/$(VERSION)/; s/@CFLAGS@/$(LIVE_CFLAGS)/; s/@LIBS@/$(LIVE_LIBS)/' \
		live/chanlab.pc.in; } >"$$DESTDIR$$PREFIX/lib/pkgconfig/chanlab.pc"

-include $(OBJECTS:.o=.d)
