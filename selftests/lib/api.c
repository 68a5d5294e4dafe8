// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <sys/ioctl.h>

#include "api.h"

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
