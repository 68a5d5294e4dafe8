// SPDX-License-Identifier: GPL-2.0
/* Saving the system's settings before the tests, and undoing each test's changes afterwards. */
#include "symbols.h"
#include "system.h"

static struct {
	const char *path;
	long value;
} settings[] = {
	{ HARDEN }, { KPTR_RESTRICT }, { FTRACE_ENABLED }, { UNPRIVILEGED }, { KPROBES_ENABLED },
	{ PARANOID },
#ifdef __x86_64__
	{ OPTIMIZE },
#endif
};

/*
 * Check that the tests can run here, and record the settings for restore_system().  Call this once,
 * before the harness forks the first test.
 */
void save_system(void)
{
	unsigned int i;

	if (geteuid() || access(DEBUGFS "kprobes", F_OK) || access(TRACEFS "trace", F_OK))
		give_up("these tests need root, and debugfs and tracefs mounted");
	if (is_loaded("jitframe"))
		give_up("these tests load jitframe themselves: unload it first");
	for (i = 0; i < ARRAY_SIZE(settings); i++)
		settings[i].value = read_number(settings[i].path);
	must(symbol_address(SYSCALL_ENTRY));
}

/* Restore the settings, stop the tracers and unload the modules, however the test ended. */
void restore_system(void)
{
	static const char *const modules[] = {
		"jf_wrap", "jf_patch_b", "jf_patch_a", "jf_target", "jf_api", "jitframe_sample",
		"jitframe", "jf_oracle", "jf_sampler", "jf_bench", "jf_faults", "jf_leaves",
		"jf_hooked",
	};
	unsigned int i;

	/* A task that sleeps in jf_target may hold a mutex that the steps below need. */
	if (is_loaded("jf_target"))
		target("wake");
	for (i = 0; i < ARRAY_SIZE(settings); i++)
		swap_number(settings[i].path, settings[i].value);
	rmdir(TRACEFS "instances/jitframe");
	try_write(TRACEFS "current_tracer", "nop");
	try_write(TRACEFS "kprobe_events", "-:jitframe/probe");
	for (i = 0; i < ARRAY_SIZE(modules); i++)
		unload(modules[i]);
}
