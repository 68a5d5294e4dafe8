/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Refuse to build for an unsuitable kernel, and hide what differs between versions.
 * Kbuild includes this in every file first, so that its errors are the first too.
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

/* func_cnt leaves out the hidden subprogram that is a default exception callback. */
#ifdef JF_HAS_HIDDEN_SUBPROGRAMS
#define jf_bpf_nr_funcs(aux)	((aux)->real_func_cnt)
#else
#define jf_bpf_nr_funcs(aux)	((aux)->func_cnt)
#endif

/* Where a kprobe's instruction is run out of line, on the CPUs that have had both names. */
#ifdef JF_HAS_XOL_INSN
#define jf_xol_slot(probe)	((probe)->ainsn.xol_insn)
#else
#define jf_xol_slot(probe)	((probe)->ainsn.api.insn)
#endif

/* Kernels that mark an exception's frame record also say, in a dump, where each frame is from. */
#ifdef JF_HAS_FRAME_META
#define JF_DUMPS_SHOW_SOURCES	true
#else
#define JF_DUMPS_SHOW_SOURCES	false
#endif

/* The unbound system workqueue. */
#ifdef JF_HAS_DEFAULT_WORKQUEUE
#define JF_WORKQUEUE		system_dfl_wq
#else
#define JF_WORKQUEUE		system_unbound_wq
#endif

#endif /* _JF_COMPAT_VERSION_H */
