# SPDX-License-Identifier: GPL-2.0
# Builds the sample module against an installed jitframe.  This folder can be copied anywhere.  Set
# PREFIX if jitframe's headers are under another prefix, and KDIR to build for another kernel.
KDIR ?= /lib/modules/$(shell uname -r)/build
PREFIX ?= /usr/local
RELEASE = $(shell cut -d '"' -f 2 $(KDIR)/include/generated/utsrelease.h)
JITFRAME_INCLUDE ?= $(PREFIX)/include
JITFRAME_SYMVERS ?= $(firstword $(wildcard $(PREFIX)/lib/jitframe/$(RELEASE)/Module.symvers \
	/var/lib/dkms/jitframe/kernel-$(RELEASE)-*/module/Module.symvers))

# An upgrade of jitframe can change the CRCs of its symbols, and modpost must then run again.
# kbuild doesn't notice that the file in KBUILD_EXTRA_SYMBOLS has changed, so if that file is newer
# than the sample's own Module.symvers, remove the latter.
modules clean:
	@test -f "$(JITFRAME_SYMVERS)" -a -d $(JITFRAME_INCLUDE)/jitframe || { echo "jitframe" \
		"isn't installed for Linux $(RELEASE) under $(PREFIX): install it, or set PREFIX=" >&2; \
		exit 1; }
	@test ! "$(JITFRAME_SYMVERS)" -nt Module.symvers || rm -f Module.symvers
	$(MAKE) -C $(KDIR) M=$(CURDIR) JITFRAME_INCLUDE=$(JITFRAME_INCLUDE) \
		KBUILD_EXTRA_SYMBOLS=$(JITFRAME_SYMVERS) $@
