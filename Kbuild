# SPDX-License-Identifier: GPL-2.0
obj-m := jitframe.o

jitframe-y := $(addprefix src/, \
	api/api.o api/check.o api/derive.o api/worker.o arch/x86/hook/attach.o \
	arch/x86/layout/decode.o arch/x86/layout/state.o arch/x86/providers/kprobes.o \
	arch/x86/registry/step.o base/stats.o compat/bpf.o compat/imports.o compat/kernel.o \
	debugfs/blockers.o debugfs/debugfs.o debugfs/examine.o debugfs/history.o \
	debugfs/regions.o hook/symbols.o layout/layout.o main.o providers/bpf_prog.o \
	providers/bpf_trampoline.o providers/ftrace.o providers/provider.o registry/history.o \
	registry/perf.o registry/region.o registry/registry.o registry/root.o watch/sites.o)
jitframe-$(CONFIG_UNWINDER_ORC) += src/arch/x86/hook/orc.o
jitframe-$(CONFIG_UNWINDER_FRAME_POINTER) += src/arch/x86/hook/frame_pointer.o

ccflags-y := -I$(src)/include -I$(src)/src -I$(src)/src/arch/x86 \
	-D'pr_fmt(fmt)=KBUILD_MODNAME ": " fmt'

# This code runs inside tracers' callbacks, and must not call them back.
ccflags-remove-y := $(CC_FLAGS_FTRACE)
