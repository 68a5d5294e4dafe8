# SPDX-License-Identifier: GPL-2.0
#
#   make           jitframe.ko, for the running kernel or for KDIR=
#   make tool      the jitframe command, as build/jitframe
#   make install   install the module, the command, the headers and the manual;
#                  DESTDIR= and PREFIX= apply
#   make deb       packages of the module, the tool and the selftests, in build/deb
#   make rpm       RPM packages of the module, through DKMS, and of the tool, in build/rpm
#   make run       show one stack without and with the module, in a QEMU guest
#   make shell     a root shell in a QEMU guest, beside the module and the tests;
#                  with KERNEL=server, in a Debian 13 server that has our packages
#   make test      the selftests in guests, and the host tests; TESTS= picks programs,
#                  and CASE= picks their cases
#   make test-all  the tests on every kernel and boot variant, with the slow tests;
#                  RESUME=1 continues after an interruption or a failure
#   make stress    look for races for DURATION= seconds; SEED= sets the random seed,
#                  and HOOK= picks one value of the module's hook= parameter
#   make fuzz      fuzz the analyser of machine code, or with TARGET=text or TARGET=export
#                  the command's parsers; DURATION= and SEED= apply
#   make bench     measure the module's cost against the stock kernel
#   make coverage  print the table of docs/coverage.md
#   make impact    measure cut stacks in perf and a stalled live patch, for the README
#   make flames    draw the README's flame graphs, in build/flames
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

# A module must be built by the compiler that built the kernel.  If the kernel's .config names a
# version of clang, and the user has set neither CC nor LLVM, use clang-VERSION, or plain clang if
# that version isn't installed.
CLANG := $(shell sed -nE 's/^CONFIG_CLANG_VERSION=([0-9]+)[0-9]{4}$$/\1/p' \
	$(KDIR)/.config 2>/dev/null)
ifeq ($(origin CC) $(origin LLVM) $(if $(CLANG),clang),default undefined clang)
export LLVM := $(if $(shell command -v clang-$(CLANG)),-$(CLANG),1)
endif

.PHONY: module tool install install-tool install-dkms uninstall deb rpm
.PHONY: test-modules run shell test test-all stress fuzz bench coverage impact flames lint clean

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

rpm:
	@scripts/packaging/rpm.sh

# The test modules import jitframe's symbols, with the CRCs from jitframe's Module.symvers.  kbuild
# doesn't run modpost again when only that file has changed, and insmod would then refuse the test
# modules.  So in that case remove their own Module.symvers, which makes modpost run.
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
ifeq ($(KERNEL),server)
	@scripts/server/image.sh build/server/disk.img && \
	echo "Try 'jitframe list'; /mnt is build/server/guest, and 'exit' ends the guest." && \
	scripts/guest.sh -i -d build/server/disk.img server bash
else
	@$(PICK) && scripts/stage.sh $$kernel && \
	echo "Try 'insmod jitframe.ko' or './workload all -- bash'; 'exit' ends the guest." && \
	scripts/guest.sh -i $$kernel env -C $(STAGE) bash
endif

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

impact:
	@$(PICK) && scripts/impact.sh $$kernel

flames:
	@$(PICK) && scripts/flames.sh $$kernel

lint:
	@scripts/lint.sh

clean:
	rm -rf build
	find . \( -name '*.o' -o -name '*.ko' -o -name '*.mod' -o -name '*.mod.c' -o -name '.*.cmd' \
		-o -name Module.symvers -o -name modules.order \) -delete
