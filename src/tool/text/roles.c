// SPDX-License-Identifier: GPL-2.0
/*
 * Recognize the kernel functions that show the direction of a stack trace, or the place where an
 * exception interrupted it.  A text doesn't say which CPU it is from, so every CPU's names count.
 */
#include "tool/base/cpus.h"
#include "tool/text/roles.h"

/* Does @name start with one of @starts, which ends with NULL? */
static bool starts_with_any(struct span name, const char *const *starts)
{
	for (; *starts; starts++)
		if (*name.start == **starts && starts_with(name, *starts))
			return true;
	return false;
}

enum role role_of(struct span name)
{
	static const char *const roots[] = {
		"cpu_startup_entry", "do_idle", "ret_from_fork", "worker_thread", NULL,
	};
	const struct jf_cpu *const *cpu;

	/* Every name that has a role has an underscore.  Checking that first saves time. */
	if (!find_byte(name, '_'))
		return ROLE_NONE;
	for (cpu = all_cpus; *cpu; cpu++) {
		if (starts_with_any(name, (*cpu)->entries))
			return ends_with(name, "_handler") ? ROLE_HANDLER : ROLE_ENTRY;
		if (starts_with_any(name, (*cpu)->handlers))
			return ROLE_HANDLER;
		if (starts_with_any(name, (*cpu)->roots))
			return ROLE_ROOT;
	}
	if (starts_with_any(name, roots))
		return ROLE_ROOT;
	return starts_with(name, "bpf_trampoline_") ? ROLE_TRAMPOLINE : ROLE_NONE;
}

/* Return the roles of all the names in @text.  Only the words with an underscore are visited. */
enum role roles_in(struct span text)
{
	enum role roles = ends_with(text, SIGNAL_FRAME) ? ROLE_ENTRY : ROLE_NONE;
	struct span rest = text, word;

	while ((rest.start = find_byte(rest, '_'))) {
		word = span_of(text.start, rest.start);
		word = take_all_last(&word, is_word_byte);
		word.end = take_all(&rest, is_word_byte).end;
		roles |= role_of(word);
	}
	return roles;
}
