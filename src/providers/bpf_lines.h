/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _JF_PROVIDERS_BPF_LINES_H
#define _JF_PROVIDERS_BPF_LINES_H

struct bpf_prog;

void jf_keep_lines(const struct bpf_prog *prog);

#endif /* _JF_PROVIDERS_BPF_LINES_H */
