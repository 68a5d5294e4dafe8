/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Stop the build if the kernel is too old or is configured unsuitably, and hide the differences
 * between kernel versions.  The JF_HAS_* macros come from src/compat/Kbuild, which searches the
 * kernel's headers.
 *
 * Kbuild includes this header at the top of every source file.  So on an unsuitable kernel, the
 * first errors that the user sees are the ones below, which say what is missing.
 */
#ifndef _JF_COMPAT_VERSION_H
#define _JF_COMPAT_VERSION_H

#include <linux/version.h>

#define JF_LINUX_FROM(major, minor) \
	(LINUX_VERSION_MAJOR * 1000 + LINUX_VERSION_PATCHLEVEL >= (major) * 1000 + (minor))
#define JF_STABLE_FROM(major, minor, sublevel) \
	(LINUX_VERSION_MAJOR == (major) && LINUX_VERSION_PATCHLEVEL == (minor) && \
	 LINUX_VERSION_SUBLEVEL >= (sublevel))

#define JF_LINUX(major, minor) \
	_Static_assert(JF_LINUX_FROM(major, minor), \
		       "jitframe needs Linux " #major "." #minor " or later")
#define JF_OPTION(name)	   _Static_assert(__is_defined(name), "jitframe needs " #name)
#define JF_NO_OPTION(name, why) \
	_Static_assert(!__is_defined(name), "jitframe needs " #name " off: " why)
#include "abi/needs.h"

#ifndef JF_HAS_MATCH_SYMBOL
#error "jitframe needs kallsyms_on_each_match_symbol(), which came in Linux 6.1.60"
#endif

/*
 * The number of entries in a BPF program's aux->func[].  On kernels with BPF exceptions, the
 * verifier may add a hidden subprogram as the default exception callback.  real_func_cnt counts
 * that subprogram, and func_cnt doesn't.
 */
#ifdef JF_HAS_HIDDEN_SUBPROGRAMS
#define jf_bpf_nr_funcs(aux)	((aux)->real_func_cnt)
#else
#define jf_bpf_nr_funcs(aux)	((aux)->func_cnt)
#endif

/*
 * The address of the slot in which a kprobe runs its copy of the probed instruction.  Only arm64
 * uses this macro; newer kernels have renamed the member there.
 */
#ifdef JF_HAS_XOL_INSN
#define jf_xol_slot(probe)	((probe)->ainsn.xol_insn)
#else
#define jf_xol_slot(probe)	((probe)->ainsn.api.insn)
#endif

/*
 * arm64 kernels that have struct frame_record_meta also print a letter after some frames in a stack
 * dump, such as "(P)", to say where the unwinder found the address.  jitframe's replacement for
 * dump_backtrace() prints those letters only if the kernel would.
 */
#ifdef JF_HAS_FRAME_META
#define JF_DUMPS_SHOW_SOURCES	true
#else
#define JF_DUMPS_SHOW_SOURCES	false
#endif

/* The system's unbound workqueue, which newer kernels call system_dfl_wq. */
#ifdef JF_HAS_DEFAULT_WORKQUEUE
#define JF_WORKQUEUE		system_dfl_wq
#else
#define JF_WORKQUEUE		system_unbound_wq
#endif

#endif /* _JF_COMPAT_VERSION_H */
