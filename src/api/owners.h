/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _JF_API_OWNERS_H
#define _JF_API_OWNERS_H

void jf_owners_start(void);
void jf_owners_stop(void);

#endif /* _JF_API_OWNERS_H */
