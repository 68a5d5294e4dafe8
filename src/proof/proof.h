/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _JF_PROOF_PROOF_H
#define _JF_PROOF_PROOF_H

int jf_prove(void);

#endif /* _JF_PROOF_PROOF_H */
