# SPDX-License-Identifier: GPL-2.0
# Builds anywhere, against an installed jitframe.
KDIR ?= /lib/modules/$(shell uname -r)/build
PREFIX ?= /usr/local
RELEASE = $(shell cut -d '"' -f 2 $(KDIR)/include/generated/utsrelease.h)
JITFRAME_INCLUDE ?= $(PREFIX)/include
JITFRAME_SYMVERS ?= $(firstword $(wildcard $(PREFIX)/lib/jitframe/$(RELEASE)/Module.symvers \
	/var/lib/dkms/jitframe/kernel-$(RELEASE)-*/module/Module.symvers))

# After an upgrade of jitframe, modpost must run again to take the symbols' new versions.  kbuild
# doesn't notice that KBUILD_EXTRA_SYMBOLS has changed, so remove modpost's output.
modules clean:
	@test -f "$(JITFRAME_SYMVERS)" -a -d $(JITFRAME_INCLUDE)/jitframe || { echo "jitframe" \
		"isn't installed for Linux $(RELEASE) under $(PREFIX): install it, or set PREFIX=" >&2; \
		exit 1; }
	@test ! "$(JITFRAME_SYMVERS)" -nt Module.symvers || rm -f Module.symvers
	$(MAKE) -C $(KDIR) M=$(CURDIR) JITFRAME_INCLUDE=$(JITFRAME_INCLUDE) \
		KBUILD_EXTRA_SYMBOLS=$(JITFRAME_SYMVERS) $@
