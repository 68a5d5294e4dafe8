/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _JF_PROVIDERS_FILTERS_H
#define _JF_PROVIDERS_FILTERS_H

#include "registry/region.h"

struct bpf_prog;

void jf_describe_new_filter(struct jf_filter *filter, const struct bpf_prog *prog);
void jf_describe_old_filters(void);

#endif /* _JF_PROVIDERS_FILTERS_H */
