# SPDX-License-Identifier: GPL-2.0
TOP := $(abspath ../..)
OUTPUT ?= $(TOP)/build/jitframe
CFLAGS ?= -O2 -g
LIBRARIES := libbpf libelf zlib

SOURCES := $(wildcard *.c */*.c)
HEADERS := $(wildcard */*.h ../compat/*.h ../abi/*.h $(TOP)/include/jitframe/*.h)
WARNINGS := -Wall -Wextra -Wshadow -Wmissing-prototypes -Wno-unused-parameter \
	-Wno-missing-field-initializers

$(OUTPUT): $(SOURCES) $(HEADERS)
	@pkg-config --atleast-version=1.0 libbpf && pkg-config --exists $(LIBRARIES) || { \
		echo "jitframe: the tool needs pkg-config, and libbpf 1.0, libelf and zlib with" \
			"their headers; on Debian: pkgconf libbpf-dev libelf-dev zlib1g-dev" >&2; \
		exit 1; }
	@mkdir -p $(@D)
	$(CC) -std=gnu11 -D_GNU_SOURCE $(WARNINGS) $(CPPFLAGS) $(CFLAGS) -I.. -I$(TOP)/include \
		$(shell pkg-config --silence-errors --cflags $(LIBRARIES)) $(SOURCES) $(LDFLAGS) \
		$(shell pkg-config --silence-errors --libs $(LIBRARIES)) -o $@
