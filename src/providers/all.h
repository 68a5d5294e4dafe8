/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _JF_PROVIDERS_ALL_H
#define _JF_PROVIDERS_ALL_H

void jf_providers_watch(void);
void jf_providers_scan(void);
void jf_providers_stop(void);

#endif /* _JF_PROVIDERS_ALL_H */
