# SPDX-License-Identifier: GPL-2.0
#
#   make           jitframe.ko, for the running kernel or for KDIR=
#   make tool      the jitframe command, as build/jitframe
#   make install   both, with the header and the manual; DESTDIR= and PREFIX= apply
#   make deb       packages of the module, the tool and the selftests, in build/deb
#   make run       see it work in a QEMU guest
#   make shell     a root shell in such a guest
#   make test      the selftests, in guests
#   make test-all  every kernel and boot variant, and the slow tests
#   make stress    races, for DURATION= seconds from SEED=, with one HOOK= or all
#   make fuzz      the analyser, or the tool's TARGET=text or export, for DURATION= seconds from SEED=
#   make bench     the cost, beside the stock kernel
#   make coverage  the table of docs/coverage.md
#   make flames    the README's flame graphs, in build/flames
#   make lint      style and static checks
#
# KERNEL= takes a name from scripts/kernels.conf, or the directory of a built kernel.
# See docs/testing.md and docs/install.md.
KDIR ?= /lib/modules/$(shell uname -r)/build
PREFIX ?= /usr/local
INSTALLER = DESTDIR="$(DESTDIR)" PREFIX="$(PREFIX)" KDIR="$(KDIR)" scripts/packaging/install.sh
kernels_for = $(shell bash -c '. scripts/lib.sh; kernels_for $1')
PICK = kernel=$$(scripts/pick-kernel.sh $(firstword $(KERNEL)))
STAGE = build/$$kernel/kselftest/jitframe

# A kernel that clang built needs the same clang for its modules.
CLANG := $(shell sed -nE 's/^CONFIG_CLANG_VERSION=([0-9]+)[0-9]{4}$$/\1/p' \
	$(KDIR)/.config 2>/dev/null)
ifeq ($(origin CC) $(origin LLVM) $(if $(CLANG),clang),default undefined clang)
export LLVM := $(if $(shell command -v clang-$(CLANG)),-$(CLANG),1)
endif

.PHONY: module tool install install-tool install-dkms uninstall deb
.PHONY: test-modules run shell test test-all stress fuzz bench coverage flames lint clean

module:
	@test -d $(KDIR) || { echo "jitframe: no kernel headers in $(KDIR):" \
		"install them, set KDIR=, or try 'make run'" >&2; exit 1; }
	$(MAKE) -C $(KDIR) M=$(CURDIR) modules

tool:
	$(MAKE) -C src/tool

install: module tool
	$(INSTALLER) module header tool

install-tool: tool
	$(INSTALLER) tool

install-dkms: tool
	$(INSTALLER) dkms header tool

uninstall:
	$(INSTALLER) remove

deb:
	@scripts/packaging/deb.sh

# kbuild doesn't run modpost again when only KBUILD_EXTRA_SYMBOLS has changed, so remove its output.
test-modules: module
	@test ! Module.symvers -nt selftests/modules/Module.symvers || \
		rm -f selftests/modules/Module.symvers
	$(MAKE) -C $(KDIR) M=$(CURDIR)/selftests/modules \
		KBUILD_EXTRA_SYMBOLS=$(CURDIR)/Module.symvers modules
	$(MAKE) -C samples/generator KDIR=$(KDIR) JITFRAME_INCLUDE=$(CURDIR)/include \
		JITFRAME_SYMVERS=$(CURDIR)/Module.symvers

run:
	@$(PICK) && scripts/stage.sh $$kernel && scripts/guest.sh $$kernel env -C $(STAGE) ./demo

shell:
	@$(PICK) && scripts/stage.sh $$kernel && \
	echo "Try 'insmod jitframe.ko' or './workload all -- bash'; 'exit' ends the guest." && \
	scripts/guest.sh -i $$kernel env -C $(STAGE) bash

test:
	@scripts/test.sh $(if $(KERNEL),$(KERNEL) host)

test-all:
	@scripts/test.sh -s $(if $(KERNEL),$(KERNEL) host)

stress:
	@$(PICK) && scripts/stress.sh $$kernel $(or $(DURATION),120) "$(SEED)" $(if $(DEAF),deaf)

FUZZING = build/fuzz -max_total_time=$(or $(DURATION),60) -seed=$(or $(SEED),0)
fuzz:
ifdef TARGET
	@scripts/fuzz-tool.sh $(TARGET) $(FUZZING)
else
	@$(PICK) && scripts/stage.sh $$kernel && scripts/seeds.sh $$kernel $(CURDIR)/build/fuzz && \
	scripts/fuzz.sh $$kernel $(FUZZING)
endif

bench:
	@status=0; for kernel in $(or $(KERNEL),$(call kernels_for,bench)); do \
		kernel=$$(scripts/pick-kernel.sh $$kernel) || exit; \
		scripts/bench.sh $$kernel $(GROUP) || status=1; done; \
	$(if $(GROUP),,scripts/bench-resolve.sh || status=1; \
		scripts/bench-timed.sh || status=1;) exit $$status

coverage:
	@scripts/coverage.sh $(or $(KERNEL),$(call kernels_for,coverage))

flames:
	@$(PICK) && scripts/flames.sh $$kernel

lint:
	@scripts/lint.sh

clean:
	rm -rf build
	find . \( -name '*.o' -o -name '*.ko' -o -name '*.mod' -o -name '*.mod.c' -o -name '.*.cmd' \
		-o -name Module.symvers -o -name modules.order \) -delete
