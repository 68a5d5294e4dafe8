# SPDX-License-Identifier: GPL-2.0
# The analyser, with the kernel's own decoder, and the command: both with the sanitisers.
TOP := $(abspath ../..)
ifndef KSRC
KSRC := $(shell $(TOP)/scripts/source.sh)
endif
OUTPUT ?= $(TOP)/build/host
TOOLS := $(KSRC)/tools

ANALYSER := analyse.c $(wildcard $(TOP)/src/layout/*.c $(TOP)/src/arch/x86/layout/*.c) \
	$(TOOLS)/arch/x86/lib/insn.c $(TOOLS)/arch/x86/lib/inat.c
HEADERS := $(wildcard *.h $(TOP)/src/layout/*.h $(TOP)/src/arch/layout.h \
	$(TOP)/src/arch/x86/layout/*.h $(TOP)/include/jitframe/*.h)
SANITISERS := -fsanitize=address,undefined -fno-sanitize-recover=all
CFLAGS := -O1 -g -Wall -Werror -D_GNU_SOURCE -I$(TOP)/include -I$(TOP)/src -I$(TOP)/src/arch/x86 \
	-isystem $(TOOLS)/include -isystem $(TOOLS)/arch/x86/include \
	-isystem $(TOOLS)/arch/x86/lib -isystem $(TOOLS)/testing/selftests \
	$(SANITISERS) -Wl,--wrap=jf_state_meet,--wrap=jf_standard_rows

all: $(OUTPUT)/layout_test $(OUTPUT)/jitframe

$(OUTPUT)/layout_test: layout_test.c generate.c $(ANALYSER) $(HEADERS)
	mkdir -p $(@D)
	$(CC) $(CFLAGS) $(filter %.c,$^) -o $@

fuzzers: $(OUTPUT)/fuzz $(OUTPUT)/fuzz-coverage

$(OUTPUT)/fuzz-coverage: CFLAGS += -fprofile-instr-generate -fcoverage-mapping
$(OUTPUT)/fuzz $(OUTPUT)/fuzz-coverage: fuzz.c $(ANALYSER) $(HEADERS)
	mkdir -p $(@D)
	clang $(CFLAGS) -fsanitize=fuzzer $(filter %.c,$^) -o $@

.PHONY: $(OUTPUT)/jitframe
$(OUTPUT)/jitframe:
	$(MAKE) -C $(TOP)/src/tool OUTPUT=$@ CFLAGS="-O1 -g $(SANITISERS)"

run_tests: all
	status=0; $(OUTPUT)/layout_test || status=1; ./layers_test.sh || status=1; \
		./offline_test.sh $(OUTPUT)/jitframe && exit $$status
