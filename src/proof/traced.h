/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _JF_PROOF_TRACED_H
#define _JF_PROOF_TRACED_H

void jf_traced_at_load(void);

#endif /* _JF_PROOF_TRACED_H */
