# SPDX-License-Identifier: GPL-2.0
# Builds anywhere, against an installed jitframe.
KDIR ?= /lib/modules/$(shell uname -r)/build
PREFIX ?= /usr/local
JITFRAME_INCLUDE ?= $(PREFIX)/include
JITFRAME_SYMVERS ?= $(PREFIX)/lib/jitframe/$(shell $(MAKE) -s -C $(KDIR) kernelrelease)/Module.symvers

modules clean:
	$(MAKE) -C $(KDIR) M=$(CURDIR) JITFRAME_INCLUDE=$(JITFRAME_INCLUDE) \
		KBUILD_EXTRA_SYMBOLS=$(JITFRAME_SYMVERS) $@
