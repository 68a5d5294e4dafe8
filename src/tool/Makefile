# SPDX-License-Identifier: GPL-2.0
TOP := $(abspath ../..)
OUTPUT ?= $(TOP)/build/jitframe
CFLAGS ?= -O2 -g
LIBRARIES := libbpf libelf zlib
PKG_CONFIG ?= $(CROSS_COMPILE)pkg-config
# When cross-compiling, SYSROOT may name a directory with the target's headers and libraries.
ifdef SYSROOT
PKG_CONFIG := PKG_CONFIG_SYSROOT_DIR=$(SYSROOT) \
	PKG_CONFIG_LIBDIR=$(wildcard $(SYSROOT)/usr/lib/*/pkgconfig) pkg-config
override CPPFLAGS += --sysroot=$(SYSROOT)
endif
ifeq ($(origin CC),default)
CC := $(if $(CROSS_COMPILE),$(CROSS_COMPILE)gcc,cc)
endif

# The tool examines a running kernel only on the CPU that it is built for, which is $(CPU).  It
# reads files that were exported on any CPU, so every CPU's registers.c is linked in.
CPU := $(if $(filter aarch64%,$(shell $(CC) -dumpmachine)),arm64,x86)
COMMA := ,
CPU_NAMES := $(patsubst ../arch/%/registers.c,jf_cpu_%$(COMMA),$(wildcard ../arch/*/registers.c))

MAIN ?= main.c
SOURCES := $(MAIN) $(wildcard */*.c ../arch/*/registers.c)
HEADERS := $(wildcard */*.h ../abi/*.h ../arch/abi.h ../arch/$(CPU)/*.h \
	$(TOP)/include/jitframe/*.h)
WARNINGS := -Wall -Wextra -Wshadow -Wmissing-prototypes -Wno-unused-parameter \
	-Wno-missing-field-initializers

$(OUTPUT): $(SOURCES) $(HEADERS)
	@$(PKG_CONFIG) --atleast-version=1.0 libbpf && \
	$(PKG_CONFIG) --exists $(LIBRARIES) libdw || { \
		echo "jitframe: the tool needs pkg-config, and the headers of libbpf 1.0, libelf," \
			"libdw and zlib; on Debian: pkgconf libbpf-dev libelf-dev libdw-dev" \
			"zlib1g-dev" >&2; \
		exit 1; }
	@mkdir -p $(@D)
	$(CC) -std=gnu11 -D_GNU_SOURCE $(WARNINGS) $(CPPFLAGS) $(CFLAGS) -I.. -I../arch/$(CPU) \
		-I$(TOP)/include -D'CPU_NAMES=$(CPU_NAMES)' -D'CPU_ADDRESSES=$(CPU_NAMES:%=&%)' \
		$(shell $(PKG_CONFIG) --silence-errors --cflags $(LIBRARIES)) $(SOURCES) $(LDFLAGS) \
		$(shell $(PKG_CONFIG) --silence-errors --libs $(LIBRARIES)) -o $@
