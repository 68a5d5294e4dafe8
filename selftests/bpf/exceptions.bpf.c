// SPDX-License-Identifier: GPL-2.0
/* A program that calls bpf_throw(shared.input) two subprograms deep, unless shared.input is 0. */
#include "common.h"

void bpf_throw(__u64 cookie) __ksym;

__noinline int catches(__u64 cookie)
{
	shared.runs += bpf_get_prandom_u32() | 1;
	return cookie + 1000;
}

static __noinline int inner(struct __sk_buff *skb)
{
	if (shared.input)
		bpf_throw(shared.input);
	return skb->len;
}

static __noinline int outer(struct __sk_buff *skb)
{
	return inner(skb) + bpf_get_smp_processor_id();
}

SEC("tc")
__attribute__((btf_decl_tag("exception_callback:catches")))
int throws(struct __sk_buff *skb)
{
	shared.runs++;
	return outer(skb) ? 7 : 8;
}
