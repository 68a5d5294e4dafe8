# SPDX-License-Identifier: GPL-2.0
# Builds the tests that run on the host, without a guest.  They link each CPU's analyser of machine
# code into user-space programs; x86's uses the instruction decoder from the kernel's sources.  The
# jitframe command is built here too.  Everything is built with ASan and UBSan.
TOP := $(abspath ../..)
ifndef KSRC
KSRC := $(shell $(TOP)/scripts/source.sh)
endif
OUTPUT ?= $(TOP)/build/host
TOOLS := $(KSRC)/tools
CPUS := $(notdir $(wildcard arch/*))

# In the variables and rules below, the pattern's stem (% and $*) is a CPU: x86 or arm64.
ANALYSER = analyse.c functions.c arch/$*/code.c \
	$(addprefix $(TOP)/src/,layout/layout.c compiled/ahead.c compiled/answers.c) \
	$(addprefix $(TOP)/src/arch/$*/,decode.c follow.c standard.c state.c) \
	$(if $(filter x86,$*),$(TOOLS)/arch/x86/lib/insn.c $(TOOLS)/arch/x86/lib/inat.c)
SOURCES := $(wildcard *.[ch] arch/*/* ../arch/*/cpu.h $(TOP)/src/layout/* $(TOP)/src/arch/*.h \
	$(TOP)/src/compiled/* $(TOP)/src/arch/*/*.[ch] $(TOP)/include/jitframe/*.h)
SANITISERS := -fsanitize=address,undefined -fno-sanitize-recover=all
CFLAGS = -O1 -g -Wall -Werror -D_GNU_SOURCE -I. -I../arch/$* -I$(TOP)/include -I$(TOP)/src \
	-I$(TOP)/src/arch/$* -isystem $(TOOLS)/include -isystem $(TOOLS)/arch/x86/include \
	-isystem $(TOOLS)/arch/x86/lib -isystem $(TOOLS)/testing/selftests \
	$(SANITISERS) -Wl,--wrap=jf_state_meet,--wrap=jf_standard_rows
FUZZER = clang $(CFLAGS) -fsanitize=fuzzer fuzz.c $(ANALYSER) -o $@

all: $(CPUS:%=$(OUTPUT)/%/layout_test) $(CPUS:%=$(OUTPUT)/%/ahead_test) $(OUTPUT)/jitframe

$(OUTPUT)/%/layout_test: $(SOURCES)
	mkdir -p $(@D)
	$(CC) $(CFLAGS) layout_test.c arch/$*/generate.c $(ANALYSER) -o $@

$(OUTPUT)/%/ahead_test: $(SOURCES)
	mkdir -p $(@D)
	$(CC) $(CFLAGS) ahead_test.c arch/$*/compiled.c $(ANALYSER) -o $@

$(OUTPUT)/%/against_dwarf: $(SOURCES)
	mkdir -p $(@D)
	$(CC) $(CFLAGS) against_dwarf.c arch/$*/compiled.c $(ANALYSER) -ldw -lelf -o $@

$(OUTPUT)/%/fuzz: $(SOURCES)
	mkdir -p $(@D)
	$(FUZZER)

$(OUTPUT)/%/fuzz-coverage: $(OUTPUT)/%/fuzz
	$(FUZZER) -fprofile-instr-generate -fcoverage-mapping

.PHONY: $(OUTPUT)/jitframe
$(OUTPUT)/jitframe:
	$(MAKE) -C $(TOP)/src/tool OUTPUT=$@ CFLAGS="-O1 -g $(SANITISERS)"

# Build the tool's fuzzer with the tool's own Makefile, with fuzz_tool.c in place of main.c.
.PHONY: $(OUTPUT)/fuzz-tool
$(OUTPUT)/fuzz-tool:
	$(MAKE) -C $(TOP)/src/tool OUTPUT=$@ CC=clang MAIN=$(CURDIR)/fuzz_tool.c \
		CFLAGS="-O1 -g $(SANITISERS) -fsanitize=fuzzer -Wno-missing-prototypes" \
		LDFLAGS=-Wl,--wrap=fail,--wrap=elf_begin

run_tests: all
	status=0; for test in $(CPUS:%=%/layout_test) $(CPUS:%=%/ahead_test); do \
		$(OUTPUT)/$$test || status=1; done; \
		./layers_test.sh || status=1; ./resume_test.sh || status=1; \
		for test in offline resolve doubt; do \
		./$${test}_test.sh $(OUTPUT)/jitframe || status=1; done; exit $$status
