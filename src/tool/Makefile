# SPDX-License-Identifier: GPL-2.0
TOP := $(abspath ../..)
OUTPUT ?= $(TOP)/build/jitframe
CFLAGS ?= -O2 -g
LIBRARIES := libbpf libelf zlib
CPU := x86

SOURCES := $(wildcard *.c */*.c)
HEADERS := $(wildcard */*.h ../abi/*.h ../arch/abi.h ../arch/$(CPU)/abi/*.h \
	$(TOP)/include/jitframe/*.h)
WARNINGS := -Wall -Wextra -Wshadow -Wmissing-prototypes -Wno-unused-parameter \
	-Wno-missing-field-initializers

$(OUTPUT): $(SOURCES) $(HEADERS)
	@pkg-config --atleast-version=1.0 libbpf && pkg-config --exists $(LIBRARIES) libdw || { \
		echo "jitframe: the tool needs pkg-config, and the headers of libbpf 1.0, libelf," \
			"libdw and zlib; on Debian: pkgconf libbpf-dev libelf-dev libdw-dev" \
			"zlib1g-dev" >&2; \
		exit 1; }
	@mkdir -p $(@D)
	$(CC) -std=gnu11 -D_GNU_SOURCE $(WARNINGS) $(CPPFLAGS) $(CFLAGS) -I.. -I../arch/$(CPU) \
		-I$(TOP)/include \
		$(shell pkg-config --silence-errors --cflags $(LIBRARIES)) $(SOURCES) $(LDFLAGS) \
		$(shell pkg-config --silence-errors --libs $(LIBRARIES)) -o $@
