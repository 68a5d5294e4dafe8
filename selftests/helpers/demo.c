// SPDX-License-Identifier: GPL-2.0
/* Show one stack as the stock kernel sees it, and again with jitframe. */
#include "lib/regions.h"
#include "lib/tracers.h"
#include "lib/workloads.h"

#define TRACED	"skb_get_poff"

static const char *const names[] = {
	"fexit_on_program", "tail_calls", "function_tracer", "socket_filter",
};

static struct running running[ARRAY_SIZE(names)];

static void send_packet(void)
{
	workload_named("socket_filter")->run(&running[3]);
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
	printf("Starting BPF programs, a socket filter and the function tracer.\n");
	for (i = 0; i < ARRAY_SIZE(names); i++)
		start_workload(workload_named(names[i]), &running[i]);
	fexit = attach_program("tracing", "on_exit", "unix_dgram_sendmsg", 0);
	load("jf_target", "");
	target("ftrace " TRACED);

	show_stack("A stack in a function that the socket filter calls, on the stock kernel:");
	printf("\n# insmod jitframe.ko\n");
	load("jitframe", "");
	show_stack("The same stack:");
	printf("\n# cat %s\n%s", REGIONS, read_file(REGIONS));

	close_programs(&fexit);
	restore_system();
	return 0;
}
