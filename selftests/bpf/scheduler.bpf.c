// SPDX-License-Identifier: GPL-2.0
/* A sched_ext scheduler whose init() reports an error.  lines_test.c expects its line number. */
#include "common.h"

struct sched_ext_ops {
	int (*init)(void);
	char name[128];
};

void scx_bpf_error_bstr(char *format, unsigned long long *data, __u32 size) __ksym;

/* Not const: the verifier accepts only a writable string as the format. */
char reason[] = "as the test asked";

SEC("struct_ops.s/gives_up")
int gives_up(void *context)
{
	unsigned long long none = 0;

	scx_bpf_error_bstr(reason, &none, 0);
	shared.runs++;
	return 0;
}

SEC(".struct_ops.link")
struct sched_ext_ops scheduler = {
	.init = (void *)gives_up,
	.name = "jitframe_test",
};
