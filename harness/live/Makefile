# Builds the live runtime, libchanlab.a, and its profiler, libchanlab-pprof.a. Run it in harness/;
# `chanlab run` does that for you.
#   make -f live/Makefile [SANITIZER=tsan] [CC=gcc] [OUT=folder] [folder/library]
#   make -f live/Makefile install PREFIX=folder [DESTDIR=folder] [DEPENDENCIES=folder]
include flags.mk

SANITIZER ?= none
OUT ?= build/live-$(SANITIZER)
NM ?= nm
OBJCOPY ?= objcopy
# Naming places needs libdw. A build without it gives its own SYMBOLS.
SYMBOLS ?= debug/symbols.c

SOURCES_tsan := sanitizer/detector.c live/race_report.c live/race_symbols.c sanitizer/unchecked.c
SOURCES := $(filter-out $(SOURCES_tsan),$(wildcard core/*.c live/*.c)) $(SOURCES_$(SANITIZER)) \
	arch/context.S debug/dump.c debug/image.c debug/stack.c debug/unwind.c debug/unwind_tables.c \
	$(SYMBOLS)
OBJECTS := $(patsubst %,$(OUT)/%.o,$(SOURCES))
ALLOCATOR_none := profile/allocator.c
ALLOCATOR_tsan := profile/allocator_race.c
PROFILE := $(filter-out profile/allocator%,$(wildcard profile/*.c)) $(ALLOCATOR_$(SANITIZER))
PROFILE_OBJECTS := $(patsubst %,$(OUT)/%.o,$(PROFILE))

.PHONY: libraries
libraries: $(OUT)/libchanlab.a $(OUT)/libchanlab-pprof.a

# Makes an archive of these objects. Every symbol that does not start with chanlab_, __ or _Z gets a
# prefix, so that none can clash with a program's; the weak ones stand in for the C library's. The
# code goes in a section of its own, which is how stacks leave its frames out.
define archive
	rm -f $@.plain
	$(AR) rcs $@.plain $(1)
	$(NM) --extern-only --defined-only --format=posix $(filter %.o,$^) | awk \
		'NF > 1 && $$2 != "W" && $$1 !~ /^(chanlab_|__|_Z)/ { print $$1, "chanlab__" $$1 }' >$@.names
	$(OBJCOPY) --redefine-syms=$@.names --rename-section=.text=chanlab_text $@.plain $@
endef

$(OUT)/libchanlab.a: $(OBJECTS) live/Makefile
	$(call archive,$(OBJECTS))

$(OUT)/libchanlab-pprof.a: $(PROFILE_OBJECTS) $(OBJECTS) live/Makefile
	$(call archive,$(PROFILE_OBJECTS))

$(OUT)/%.o: % flags.mk
	@mkdir -p $(@D)
	$(CC) $(EXTRA) $(HARNESS_LIVE) $(HARNESS_LIVE_$(SANITIZER)) -MMD -c $< -o $@

# The shell takes these from the environment, so that they may hold spaces. DEPENDENCIES is the
# folder of libdw and the profiler's libraries, if they are not the system's.
export PREFIX DESTDIR DEPENDENCIES
comma := ,
SEARCH = $(if $(DEPENDENCIES),-L$${dependencies} -Wl$(comma)-rpath$(comma)$${dependencies})
WRAPS = -Wl,$(shell paste -sd, live/wraps)
VERSION = $(shell sed -n 's/^version = "\(.*\)"/\1/p' ../pyproject.toml)
LIVE_HEADERS := include/go.h include/gonet.h include/gopprof.h $(wildcard live/include/*.h)

.PHONY: install
install: $(OUT)/libchanlab.a $(OUT)/libchanlab-pprof.a
	install -D -m 644 -t "$$DESTDIR$$PREFIX/lib" $^
	install -D -m 644 -t "$$DESTDIR$$PREFIX/include/chanlab" $(LIVE_HEADERS)
	install -D -m 644 -t "$$DESTDIR$$PREFIX/include/chanlab/chanlab" include/chanlab/macros.h
	install -d "$$DESTDIR$$PREFIX/lib/pkgconfig"
	for template in live/chanlab.pc.in profile/chanlab-pprof.pc.in; do \
		{ printf 'prefix=%s\ndependencies=%s\n' "$$PREFIX" "$$DEPENDENCIES" | sed 's/ /\\ /g'; \
		  sed -e 's/@VERSION@/$(VERSION)/; s/@CFLAGS@/$(LIVE_CFLAGS)/; s/@LIBS@/$(SEARCH) $(WRAPS) $(LIVE_LIBS)/' \
			-e 's/@PROFILE_LIBS@/$(PROFILE_LIBS)/' $$template; \
		} >"$$DESTDIR$$PREFIX/lib/pkgconfig/$$(basename $$template .in)" || exit; \
	done

-include $(OBJECTS:.o=.d) $(PROFILE_OBJECTS:.o=.d)
