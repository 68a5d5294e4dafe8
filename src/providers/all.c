// SPDX-License-Identifier: GPL-2.0
/* The list of the built-in providers. */
#include "providers/providers.h"

/* Trampolines come first: the scan of the packs steps over their regions. */
static const struct jf_provider *const providers[] = {
	&jf_bpf_trampoline_provider,
	&jf_bpf_prog_provider,
	&jf_ftrace_provider,
	&jf_kprobes_provider,
};

void jf_providers_scan(void)
{
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(providers); i++)
		providers[i]->scan();
}

void jf_providers_watch(void)
{
	unsigned int i;

	jf_scans_init(jf_providers_scan);
	jf_deaths_start();
	for (i = 0; i < ARRAY_SIZE(providers); i++)
		providers[i]->watch();
}

/* After the sites have stopped. */
void jf_providers_stop(void)
{
	jf_scans_stop();
	jf_deaths_stop();
}
