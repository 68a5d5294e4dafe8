# SPDX-License-Identifier: GPL-2.0
# The analyser in user space, with the kernel's own decoder and the sanitisers.
TOP := $(abspath ../..)
ifndef KSRC
KSRC := $(shell $(TOP)/scripts/source.sh)
endif
OUTPUT ?= $(TOP)/build/host
TOOLS := $(KSRC)/tools

ANALYSER := analyse.c $(wildcard $(TOP)/src/layout/*.c) $(TOOLS)/arch/x86/lib/insn.c \
	$(TOOLS)/arch/x86/lib/inat.c
HEADERS := $(wildcard *.h $(TOP)/src/layout/*.h $(TOP)/include/jitframe/*.h)
CFLAGS := -O1 -g -Wall -Werror -D_GNU_SOURCE -I$(TOP)/include -I$(TOP)/src \
	-isystem $(TOOLS)/include -isystem $(TOOLS)/arch/x86/include \
	-isystem $(TOOLS)/arch/x86/lib -isystem $(TOOLS)/testing/selftests \
	-fsanitize=address,undefined -fno-sanitize-recover=all -Wl,--wrap=jf_state_meet

all: $(OUTPUT)/layout_test

$(OUTPUT)/layout_test: layout_test.c generate.c $(ANALYSER) $(HEADERS)
	mkdir -p $(@D)
	$(CC) $(CFLAGS) $(filter %.c,$^) -o $@

fuzzers: $(OUTPUT)/fuzz $(OUTPUT)/fuzz-coverage

$(OUTPUT)/fuzz-coverage: CFLAGS += -fprofile-instr-generate -fcoverage-mapping
$(OUTPUT)/fuzz $(OUTPUT)/fuzz-coverage: fuzz.c $(ANALYSER) $(HEADERS)
	mkdir -p $(@D)
	clang $(CFLAGS) -fsanitize=fuzzer $(filter %.c,$^) -o $@

run_tests: all
	$(OUTPUT)/layout_test
