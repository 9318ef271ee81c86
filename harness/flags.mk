# Every compiler and linker flag. The grader reads this file too, so keep to `NAME = words` lines,
# each of which may use $(NAME) from above it.

LANGUAGE = -std=gnu23 -D_GNU_SOURCE -fno-omit-frame-pointer

# ---- The harness. It is never instrumented: it states its happens-before edges itself. ----

HARNESS = $(LANGUAGE) -O2 -g -Wall -Wextra -Wno-unused-parameter -fvisibility=hidden -fno-pie
HARNESS_SIM = $(HARNESS) -DCHANLAB_SIMULATOR -I. -Iinclude -Isim -include sanitizer/unchecked.h
HARNESS_tsan = -DCHANLAB_TSAN
HARNESS_asan = -DCHANLAB_ASAN
HARNESS_none =

# At a fixed address, TSan starts more often where the kernel randomises addresses widely.
RUNNER = -no-pie -rdynamic -Wl,-z,now -Wl,--no-as-needed -lm -pthread -ldl
RUNNER_tsan = -fsanitize=thread
RUNNER_asan = -fsanitize=address,undefined
RUNNER_none =

# ---- Programs: solutions, tests, and whatever is explored. ----

PROGRAM_LANGUAGE = $(LANGUAGE) -include chanlab/prelude.h
# A user's own program may include the system's libraries, which come after the toolchain's.
SYSTEM_HEADERS = -idirafter /usr/include
# Unoptimised, because the optimiser folds racy loops away. Locals start with a fixed pattern.
CHECKED = $(PROGRAM_LANGUAGE) -O0 -fPIC -fno-builtin -femulated-tls -ftrivial-auto-var-init=pattern
DEBUG = -gdwarf-4 -gdwarf-aranges -fasynchronous-unwind-tables
SIMULATED = -DCHANLAB_SIMULATOR
COUNTED = -fsanitize-coverage=trace-pc,no-prune
# Much teaching code mixes up pointer types harmlessly, so outside the labs that is only a warning.
POINTERS = -Wno-error=incompatible-pointer-types -Wno-error=incompatible-function-pointer-types
WARNINGS = -Wall -Werror=implicit-function-declaration -Werror=implicit-int $(POINTERS)
LAB_WARNINGS = -Werror=incompatible-pointer-types -Werror=incompatible-function-pointer-types -Werror=return-type
DIAGNOSTICS = -fno-color-diagnostics -fno-caret-diagnostics -ferror-limit=10
# Or clang records paths relative to the current folder, and objects are kept for use from any.
ABSOLUTE = -fdebug-compilation-dir=/
PROGRAM = $(CHECKED) $(SIMULATED) $(DEBUG) $(ABSOLUTE) $(COUNTED) $(WARNINGS) $(DIAGNOSTICS)

# TSan's instrumentation is how the simulator sees atomics and shared memory, so every build has it;
# -Xclang lets it stand beside ASan's. The harness walks stacks itself, so calls need no hooks.
HOOKS = -Xclang -fsanitize=thread -mllvm -tsan-instrument-func-entry-exit=0
PROGRAM_tsan = $(HOOKS) -fsanitize=thread
# A NULL or wild pointer is left to crash, as it would natively.
UNDEFINED = -fno-sanitize=null,alignment,pointer-overflow,nonnull-attribute,function,vptr
PROGRAM_asan = $(HOOKS) -fsanitize=address,undefined $(UNDEFINED) -fno-sanitize-recover=all
PROGRAM_none = -O2 $(HOOKS) -mllvm -tsan-instrument-memory-accesses=0
# For --no-race: the read in `x++` must be a step of its own.
EVERY_ACCESS = -mllvm -tsan-instrument-read-before-write

PROGRAM_LINK = -shared -Bsymbolic -z now -z noexecstack --eh-frame-hdr

# ---- Confinement. ----

# A lab's solution is compiled in one process, which also saves its IR for the rules to judge.
ONE_PROCESS = -fintegrated-cc1 -fno-temp-file -fno-crash-diagnostics
SOLUTION = $(ONE_PROCESS) -mllvm -print-before=always-inline
SYNTAX_TREE = -fsyntax-only -Xclang -ast-dump

# The loader would call functions named _init and _fini, before any confinement.
SOLUTION_LINK = -init=chanlab_no_function -fini=chanlab_no_function

CONFINE = $(LANGUAGE) -O1 -Wall -Wextra -Wno-unused-parameter -fvisibility=hidden
CONFINE_FILTERS = -lseccomp
CONFINE_TOOL = -shared -fPIC

# ---- The live scheduler, and the programs that run on it. ----

HARNESS_LIVE = $(HARNESS) -fPIE -gdwarf-4 -I. -Iinclude -Ilive
HARNESS_LIVE_tsan = $(HARNESS_tsan) -include sanitizer/unchecked.h
HARNESS_LIVE_none =

# What any compiler needs, for whole stacks in dumps and so that no frame can step over a guard.
LIVE_FRAMES = -fno-omit-frame-pointer -mno-omit-leaf-frame-pointer -fno-optimize-sibling-calls
LIVE_CFLAGS = -g -pthread $(LIVE_FRAMES) -fstack-clash-protection
LIVE_LIBS = -Wl,-u,chanlab_start -Wl,-z,now -pthread -ldl -ldw

LIVE_PROGRAM = $(PROGRAM_LANGUAGE) $(LIVE_CFLAGS) $(DEBUG) $(WARNINGS) -femulated-tls -Qunused-arguments
# Calls that are merged have no line, and a profile could not tell their callers apart.
UNMERGED = -mllvm -simplifycfg-sink-common=false -mllvm -enable-tail-merge=false
LIVE_PROGRAM_none = -O2 $(UNMERGED)
LIVE_PROGRAM_tsan = -O0 -fsanitize=thread
LIVE_LINK = $(LIVE_LIBS) -no-pie -lm

# Only for programs that include gopprof.h.
PROFILE_LIBS = -lmicrohttpd -lz -lm
