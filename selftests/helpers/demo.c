// SPDX-License-Identifier: GPL-2.0
/* Show one stack as the stock kernel sees it, and again with jitframe. */
#include "lib/regions.h"
#include "lib/symbols.h"
#include "lib/tracers.h"
#include "lib/workloads.h"

#define TRACED	"skb_get_poff"

static const char *const names[] = {
	"socket_filter", "fexit_on_program", "tail_calls",
#ifdef __x86_64__
	"function_tracer",
#endif
};

static struct running running[ARRAY_SIZE(names)];

static void send_packet(void)
{
	workload_named(names[0])->run(&running[0]);
}

static void show_stack(const char *title)
{
	char *rest = strstr(catch_trace(send_packet), TRACED "+"), *line;

	must(rest);
	printf("\n%s\n", title);
	while (*(line = strsep(&rest, "\n")))
		printf("    %s\n", line);
}

int main(void)
{
	struct programs fexit;
	unsigned int i;

	save_system();
	printf("Starting a socket filter, BPF programs and tracers.\n");
	for (i = 0; i < ARRAY_SIZE(names); i++)
		start_workload(workload_named(names[i]), &running[i]);
	fexit = attach_program("tracing", "on_exit", "unix_dgram_sendmsg", 0);
	load("jf_target", "");
#ifdef __x86_64__
	target("ftrace " TRACED);
#else
	/*
	 * On arm64 the stock kernel loses a frame only at an exception, so take the stack in a
	 * kprobe.
	 */
	target("kprobe %lx", symbol_address(TRACED));
#endif

	show_stack("A stack in a function that the socket filter calls, on the stock kernel:");
	printf("\n# insmod jitframe.ko\n");
	load("jitframe", "");
	show_stack("The same stack:");
	printf("\n# cat %s\n%s", REGIONS, read_file(REGIONS));

	close_programs(&fexit);
	restore_system();
	return 0;
}
