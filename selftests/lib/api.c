// SPDX-License-Identifier: GPL-2.0
/* Calling jitframe's exported functions through /dev/jf_api, and checking their refusals. */
#include <fcntl.h>
#include <sys/ioctl.h>

#include "api.h"
#include "regions.h"

static int device;
uint64_t arena;

/* Send the ioctl @command, with the argument @call, to jf_api.  Returns 0 or a positive errno. */
int api(unsigned long command, void *call)
{
	return ioctl(device, command, call) ? errno : 0;
}

/* Load jitframe and jf_api, open the device, and set the variable arena. */
void open_api(void)
{
	struct jfa_call call;

	load("jitframe", "");
	load("jf_api", "");
	device = open("/dev/jf_api", O_RDONLY);
	must(!api(JFA_ARENA, &call));
	arena = call.start;
}

void close_api(void)
{
	close(device);
}

/* Describe a region of 64 bytes at @offset in the arena, which has the @nr rows at @rows. */
struct jfa_call with_rows(uint64_t offset, const struct jitframe_row *rows, unsigned int nr)
{
	return (struct jfa_call){
		.start = arena + offset,
		.size = 64,
		.rows = (uintptr_t)rows,
		.nr_rows = nr,
		.kind = "test",
		.name = "test_code",
	};
}

/* Describe a region of 64 bytes at @offset in the arena, with one row that jitframe accepts. */
struct jfa_call valid(uint64_t offset)
{
	static const struct jitframe_row leaf[] = { SP_ROW(0, 8) };

	return with_rows(offset, leaf, 1);
}

/*
 * Describe a region at the start of the arena, with no rows. jf_api will copy the @size bytes at
 * @code there, and jitframe will derive the rows from that code.
 */
struct jfa_call with_code(const char *code, size_t size)
{
	struct jfa_call call = with_rows(0, NULL, 0);

	call.text = (uintptr_t)code;
	call.size = size;
	return call;
}

/*
 * Ask jitframe for the row that covers @offset in the arena, and return the row's cfa member.
 * Returns 0 if the layout there is unknown, and -1 if no region covers @offset.
 */
int cfa_at(uint64_t offset)
{
	struct jfa_call call = { .start = arena + offset };

	return api(JFA_QUERY, &call) ? -1 : call.row.cfa;
}

/* Return the lines of the layouts file that describe jf_api's regions and their rows. */
static char *our_layouts(void)
{
	long harden = swap_number(HARDEN, 0);
	char *rest = read_file(LAYOUTS), *ours = calloc(1, strlen(rest) + 1), *end = ours, *line;
	bool keep = false;

	swap_number(HARDEN, harden);
	while (*(line = strsep(&rest, "\n"))) {
		keep = *line == '\t' ? keep : contains(line, " jf_api ");
		end = keep ? stpcpy(end, line) : end;
	}
	return ours;
}

/*
 * Send @command with @call, and return true if jitframe refuses it properly: the call fails with
 * @err, one refusal is logged, the log contains @cause, and jf_api's regions stay as they were.
 * Otherwise print what happened.
 */
bool refuses(unsigned long command, struct jfa_call call, int err, const char *cause)
{
	char *before = our_layouts(), *log;
	int result;

	log_mark();
	result = api(command, &call);
	log = log_since_mark();
	if (result == err && count_of(log, "jitframe: refused a call from jf_api") == 1 &&
	    strstr(log, cause) && !strcmp(before, our_layouts()))
		return true;
	printf("# got '%s', and the log has: %s\n", strerror(result), log);
	return false;
}

/*
 * Try each of the @count sets of rows at @bad twice: for a new region, and as an update of an
 * existing region.  Returns true if jitframe refuses every try and the existing region keeps its
 * rows.
 */
bool refuses_rows(const struct bad_rows *bad, unsigned int count)
{
	struct jfa_call call = valid(64);
	bool refused = !api(JFA_REGISTER, &call);

	for (; count--; bad++) {
		call = with_rows(0, bad->rows, ARRAY_SIZE(bad->rows));
		refused &= refuses(JFA_REGISTER, call, bad->err, bad->cause);
		call.start += 64;
		refused &= refuses(JFA_UPDATE, call, bad->err, bad->cause) && cfa_at(64) == 8;
	}
	return refused;
}
