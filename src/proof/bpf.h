/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _JF_PROOF_BPF_H
#define _JF_PROOF_BPF_H

int jf_prove_filter(void);
int jf_prove_trampoline_memory(void);

#endif /* _JF_PROOF_BPF_H */
