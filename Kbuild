# SPDX-License-Identifier: GPL-2.0
obj-m := jitframe.o

# The objects that all CPUs share, listed by layer from the highest to the lowest.  Code may use
# only its own layer and lower ones: see docs/architecture.md.
jitframe-y := src/main.o \
	$(addprefix src/debugfs/, blockers.o debugfs.o disputes.o examine.o history.o jobs.o \
		lines.o lists.o regions.o) \
	$(addprefix src/proof/, bpf.o ftrace.o proof.o test_code.o traced.o) \
	$(addprefix src/hook/, hook.o perf_maps.o recorders.o redirections.o return_code.o \
		symbols.o trust.o) \
	$(addprefix src/providers/, all.o bpf_lines.o bpf_prog.o bpf_trampoline.o deaths.o \
		filters.o ftrace.o provider.o scans.o) \
	$(addprefix src/api/, api.o check.o derive.o owners.o worker.o) \
	$(addprefix src/registry/, followed.o history.o lines.o perf.o region.o registry.o \
		root.o rule.o) \
	src/layout/layout.o \
	src/watch/shortcuts.o src/watch/sites.o \
	$(addprefix src/compat/, bpf.o btf.o filters.o ftrace.o imports.o kallsyms.o kprobes.o \
		livepatch.o perf.o return_hooks.o) \
	src/base/features.o src/base/stats.o

ifeq ($(wildcard $(src)/src/arch/$(SRCARCH)),)
$(error jitframe has no port to $(SRCARCH))
endif
include $(src)/src/arch/$(SRCARCH)/Kbuild
jitframe-y += $(addprefix src/arch/$(SRCARCH)/, $(cpu-y))

# Only a kernel that unwinds by frame pointers needs the code that reads compiled functions.  The
# CPU's Kbuild puts follow.o in cpu-y for exactly those kernels.
ifneq ($(filter follow.o,$(cpu-y)),)
jitframe-y += $(addprefix src/compiled/, ahead.o answers.o functions.o)
endif

include $(src)/src/compat/Kbuild
ccflags-y := $(compat-flags) -I$(src)/include -I$(src)/src -I$(src)/src/arch/$(SRCARCH) \
	-include $(src)/src/compat/version.h -D'pr_fmt(fmt)=KBUILD_MODNAME ": " fmt'

# The module's code runs inside tracers' callbacks, so it must not be traceable itself.  The one
# exception is the function that the load-time self-test traces.
ccflags-remove-y := $(CC_FLAGS_FTRACE)
CFLAGS_src/proof/traced.o := $(CC_FLAGS_FTRACE)
