/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _JF_PROOF_FTRACE_H
#define _JF_PROOF_FTRACE_H

int jf_prove_ftrace(void);

#endif /* _JF_PROOF_FTRACE_H */
