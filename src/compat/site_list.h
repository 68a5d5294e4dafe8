/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _JF_COMPAT_SITE_LIST_H
#define _JF_COMPAT_SITE_LIST_H

/* Kernel functions whose entry can be watched, and the arguments that we use. */
enum jf_site {
	JF_SITE_IS_TEXT,		/* address */
	JF_SITE_NAME,			/* address, &size, &offset, name */
	JF_SITE_LIST,			/* &index, &address, &type, name */
	JF_SITE_UNWIND_START,		/* state, task, regs, first frame */
	JF_SITE_PROG_JITED,		/* program */
	JF_SITE_PROG_EVENT,		/* program, event */
	JF_SITE_PROG_FREE,		/* program */
	JF_SITE_BPF_KSYM_ADD,		/* symbol */
	JF_SITE_TRAMPOLINE_WRITE,	/* bpf_tramp_image, start, limit */
	JF_SITE_TRAMPOLINE_SEAL,	/* start */
	JF_SITE_PACK_FREE,		/* start, filler, size */
	JF_SITE_BPF_PAGE_FREE,		/* start */
	JF_SITE_KSYMBOL,		/* type, start, size, unregister, name */
	JF_SITE_TEXT_POKE,		/* start, old bytes, old size, new bytes, new size */
	JF_SITE_KPROBE_ARM,		/* kprobe */
	JF_SITE_KPROBE_REGISTER,	/* kprobe */
	JF_SITE_KPROBES_SWITCH,		/* as for a file's write() */
	JF_SITE_RMMOD,
	JF_NR_SITES
};

#endif /* _JF_COMPAT_SITE_LIST_H */
