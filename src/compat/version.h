/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Hide the differences between kernels.  The JF_HAS_* macros come from src/compat/Kbuild, which
 * searches the kernel's headers.  Kbuild includes this header at the top of every source file.
 */
#ifndef _JF_COMPAT_VERSION_H
#define _JF_COMPAT_VERSION_H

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

/*
 * With kCFI, the number of bytes between the start of a BPF image and its entry point.  Older
 * kernels put nothing there.
 */
#ifdef JF_HAS_CFI_OFFSET
#define jf_cfi_offset()		cfi_get_offset()
#else
#define jf_cfi_offset()		0
#endif

/* Remove the signature from a return address.  Only arm64 uses this macro. */
#ifdef JF_HAS_STRIP_KERNEL_PAC
#define jf_strip_pac(ip)	ptrauth_strip_kernel_insn_pac(ip)
#else
#define jf_strip_pac(ip)	ptrauth_strip_insn_pac(ip)
#endif

/* The system's unbound workqueue, which newer kernels call system_dfl_wq. */
#ifdef JF_HAS_DEFAULT_WORKQUEUE
#define JF_WORKQUEUE		system_dfl_wq
#else
#define JF_WORKQUEUE		system_unbound_wq
#endif

#endif /* _JF_COMPAT_VERSION_H */
