# SPDX-License-Identifier: GPL-2.0
#
# Builds jitframe's selftests.  "make", "make run_tests" (as root, on a test machine) and "make
# install" work as they do for the selftests in the kernel's tree.
#
#   KDIR      the kernel to build the modules for; the running one by default
#   KSRC      where kselftest's files and libbpf are; fetched from Debian by default
#   PREBUILT  a tree in which the modules have been built already
#   NO_MODULES  neither build nor install them
#
# To cross-compile, set CROSS_COMPILE, SYSROOT to the root of the target's libraries, and LIBBPF to
# a libbpf.a for the target.
TOP := $(abspath ..)
ifndef KSRC
KSRC := $(shell $(TOP)/scripts/source.sh)
endif
OUTPUT ?= $(TOP)/build/selftests
$(shell mkdir -p $(OUTPUT))
building_out_of_srctree := 1
OVERRIDE_TARGETS := 1

CPU := $(if $(filter aarch64%,$(shell $(CROSS_COMPILE)gcc -dumpmachine)),arm64,x86)
LIBBPF ?= $(KSRC)/libbpf/libbpf.a

# Tests that apply to only one CPU are in arch/CPU/. thread_birth_test.c says why it runs last.
vpath %_test.c arch/$(CPU)
PROGRAMS := $(basename $(notdir $(wildcard *_test.c arch/$(CPU)/*_test.c)))
LAST := thread_birth_test
TEST_GEN_PROGS := $(filter-out $(LAST),$(PROGRAMS)) $(filter $(LAST),$(PROGRAMS))
TEST_PROGS := $(wildcard *_test.sh)
TEST_PROGS_EXTENDED := $(wildcard helpers/*.sh helpers/*.pl)
TEST_GEN_PROGS_EXTENDED := $(patsubst helpers/%.c,%,$(wildcard helpers/*.c))
TEST_GEN_FILES := $(patsubst bpf/%.c,%.o,$(wildcard bpf/*.bpf.c))

MODULES := jitframe samples/generator/jitframe_sample \
	$(addprefix selftests/modules/jf_,oracle target api sampler bench faults stale leaves hooked \
		$(if $(filter arm64,$(CPU)),overflow))
MODULE_TREE := $(or $(PREBUILT),$(TOP))
# The live patches are built only for a kernel with livepatch, so look for them after the build.
PATCHES = $(shell find $(MODULE_TREE)/selftests/modules -name 'jf_patch_?.ko' -o -name jf_wrap.ko)
TEST_FILES = $(if $(NO_MODULES),,$(MODULES:%=$(MODULE_TREE)/%.ko) $(PATCHES)) \
	settings lib/checks.sh $(OUTPUT)/jitframe \
	$(wildcard host/data/export-*.elf) $(KSRC)/tools/testing/selftests/kselftest/ktap_helpers.sh

include $(KSRC)/tools/testing/selftests/lib.mk

CFLAGS += -O2 -g -Wall -Werror -MMD -MP $(SYSROOT:%=--sysroot=%) -I. -Iarch/$(CPU) -I$(TOP)/include -I$(TOP)/src \
	-I$(TOP)/src/arch/$(CPU) -I$(KSRC)/libbpf/include -I$(selfdir) -isystem $(OUTPUT)/include
LDLIBS += $(LIBBPF) -lelf -lz -lpthread
BPF_CFLAGS := -target bpf -mcpu=v3 -O2 -g -Wall -Werror -D__TARGET_ARCH_$(CPU) \
	-fdebug-compilation-dir=. -I$(KSRC)/libbpf/include -isystem $(OUTPUT)/include \
	-idirafter $(SYSROOT)/usr/include/$(shell $(CC) -print-multiarch)
LIB := $(patsubst %.c,$(OUTPUT)/%.o,$(wildcard lib/*.c) arch/$(CPU)/workloads.c)

# libbpf's headers need the bpf.h and btf.h of their own kernel version, not the system's.
UAPI := $(addprefix $(OUTPUT)/include/linux/,bpf.h btf.h)
$(UAPI): $(OUTPUT)/include/%: $(KSRC)/tools/include/uapi/%
	$(Q)install -D -m 644 $< $@

$(LIB): $(OUTPUT)/%.o: %.c $(UAPI)
	$(call msg,CC,,$@)
	$(Q)mkdir -p $(@D)
	$(Q)$(CC) $(CFLAGS) -c $< -o $@

$(TEST_GEN_PROGS): $(OUTPUT)/%: %.c $(LIB)
	$(call msg,CC,,$@)
	$(Q)$(LINK.c) $< $(LIB) $(LDLIBS) -o $@

$(OUTPUT)/foreign: LDLIBS += -Wl,--wrap=syscall
$(TEST_GEN_PROGS_EXTENDED): $(OUTPUT)/%: helpers/%.c $(LIB)
	$(call msg,CC,,$@)
	$(Q)$(LINK.c) $< $(LIB) $(LDLIBS) -o $@

$(OUTPUT)/%.bpf.o: bpf/%.bpf.c $(wildcard bpf/*.h) $(UAPI)
	$(call msg,BPF,,$@)
	$(Q)clang $(BPF_CFLAGS) -c $< -o $@

# Build the jitframe command as its users would, with none of the flags above.
.PHONY: tool
all: tool
tool:
	$(Q)env -u CFLAGS -u LDFLAGS MAKEFLAGS= $(MAKE) -s -C $(TOP)/src/tool \
		OUTPUT=$(OUTPUT)/jitframe

-include $(wildcard $(OUTPUT)/*.d $(OUTPUT)/lib/*.d $(OUTPUT)/arch/*/*.d)

ifeq ($(PREBUILT)$(NO_MODULES),)
.PHONY: modules
all: modules
modules:
	$(Q)$(MAKE) -C $(TOP) test-modules
endif

# Install kselftest's runner and its list of tests, as the kernel's top-level selftests Makefile
# would.
INSTALL_ROOT := $(or $(INSTALL_PATH),$(TOP)/build/kselftest_install)
override INSTALL_PATH := $(INSTALL_ROOT)/jitframe
install: install_runner
install_runner:
	$(Q)mkdir -p $(INSTALL_ROOT)
	$(Q)cp -r $(selfdir)/kselftest $(selfdir)/run_kselftest.sh $(INSTALL_ROOT)
	$(Q)printf 'jitframe:%s\n' $(notdir $(TEST_GEN_PROGS) $(TEST_PROGS)) \
		>$(INSTALL_ROOT)/kselftest-list.txt

# kselftest's runner looks for the settings file relative to its own directory, and wouldn't find
# ours.  So pass it the timeout directly.
run_tests: export kselftest_override_timeout := $(shell sed -n 's/^timeout=//p' settings)

EXTRA_CLEAN := $(addprefix $(OUTPUT)/,lib arch include *.d *.ko jitframe)
