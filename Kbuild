# SPDX-License-Identifier: GPL-2.0
obj-m := jitframe.o

jitframe-y := $(addprefix src/, main.o api.o blockers.o check.o derive.o history.o perf.o region.o \
	registry.o root.o stats.o step.o symbols.o worker.o \
	debugfs/blockers.o debugfs/debugfs.o debugfs/history.o debugfs/regions.o \
	compat/imports.o compat/kernel.o compat/private.o compat/sites.o \
	hook/hook.o layout/decode.o layout/layout.o layout/state.o \
	providers/provider.o providers/bpf_prog.o providers/bpf_trampoline.o \
	providers/ftrace.o providers/kprobes.o)
jitframe-$(CONFIG_UNWINDER_ORC) += src/hook/orc.o
jitframe-$(CONFIG_UNWINDER_FRAME_POINTER) += src/hook/frame_pointer.o

ccflags-y := -I$(src)/include -I$(src)/src -D'pr_fmt(fmt)=KBUILD_MODNAME ": " fmt'

# This code runs inside tracers' callbacks, and must not call them back.
ccflags-remove-y := $(CC_FLAGS_FTRACE)
