/* SPDX-License-Identifier: GPL-2.0 */
/* The command's options and exit codes. */
#ifndef _JF_TOOL_BASE_TOOL_H
#define _JF_TOOL_BASE_TOOL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#define ARRAY_SIZE(array)	(sizeof(array) / sizeof(*(array)))
#define CHECKED_FORMAT(at)	__attribute((format(printf, at, (at) + 1)))
#define NSEC_PER_SEC		UINT64_C(1000000000)

enum status {
	STATUS_OK,
	STATUS_NO,		/* nothing was found, or doctor or verify found a problem */
	STATUS_USAGE,
	STATUS_FAILED,		/* something couldn't be read or written */
	STATUS_NOT_LOADED,
};

/*
 * What an address in a stack trace points at.  ADDRESS_EXACT is the instruction that was running.
 * ADDRESS_RETURN is a return address, whose source line is that of the call before it.
 */
enum address_kind { ADDRESS_UNKNOWN, ADDRESS_EXACT, ADDRESS_RETURN };

struct options {
	bool json;
	const char *from;	/* an export or a directory; NULL for the running kernel */
	bool has_time;
	uint64_t time;		/* --at, in nanoseconds of CLOCK_MONOTONIC */
	enum address_kind assumed;	/* --assume: used if the input doesn't show the kind */
};

extern struct options options;

#endif /* _JF_TOOL_BASE_TOOL_H */
