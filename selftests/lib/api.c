// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <sys/ioctl.h>

#include "api.h"
#include "regions.h"

static int device;
uint64_t arena;

/* Returns 0 or an errno. */
int api(unsigned long command, void *call)
{
	return ioctl(device, command, call) ? errno : 0;
}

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

struct jfa_call valid(uint64_t offset)
{
	static const struct jitframe_row leaf[] = { SP_ROW(0, 8) };

	return with_rows(offset, leaf, 1);
}

struct jfa_call with_code(const char *code, size_t size)
{
	struct jfa_call call = with_rows(0, NULL, 0);

	call.text = (uintptr_t)code;
	call.size = size;
	return call;
}

/* The frame's size at @offset; 0 if unknown, -1 outside regions. */
int cfa_at(uint64_t offset)
{
	struct jfa_call call = { .start = arena + offset };

	return api(JFA_QUERY, &call) ? -1 : call.row.cfa;
}

/* The layouts of our regions. */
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

/* Does @call fail with @err, log one line with @cause, and change nothing? */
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

/* Are each of @bad refused, as new rows and as an update, with no change to the old ones? */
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
