// SPDX-License-Identifier: GPL-2.0
/* The list of the built-in providers, and the functions that start, scan and stop them all. */
#include "providers/providers.h"

/*
 * BPF trampolines must be scanned before programs.  They share BPF's packs with classic filters but
 * have no header, so the search for filters in bpf_prog.c relies on their regions to step over
 * them.
 */
static const struct jf_provider *const providers[] = {
	&jf_bpf_trampoline_provider,
	&jf_bpf_prog_provider,
	&jf_ftrace_provider,
	&jf_kprobes_provider,
};

/* Add a region for all the generated code that exists and has none.  This sleeps. */
void jf_providers_scan(void)
{
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(providers); i++)
		providers[i]->scan();
}

/* Set every provider's handlers.  Call this before jf_sites_start(). */
void jf_providers_watch(void)
{
	unsigned int i;

	jf_scans_init(jf_providers_scan);
	jf_deaths_start();
	for (i = 0; i < ARRAY_SIZE(providers); i++)
		providers[i]->watch();
}

/* Cancel the providers' pending work.  Call this after jf_sites_stop(). */
void jf_providers_stop(void)
{
	jf_scans_stop();
	jf_deaths_stop();
}
