/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What every test needs: ending the test on an error, waiting for a condition, and searching text.
 */
#ifndef _JFT_UTIL_H
#define _JFT_UTIL_H

#include <errno.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#ifndef ARRAY_SIZE
#define ARRAY_SIZE(array)	(sizeof(array) / sizeof(*(array)))
#endif
#define CHECKED_FORMAT(at, first) __attribute((format(printf, at, first)))

_Noreturn void give_up(const char *format, ...) CHECKED_FORMAT(1, 2);

/* Where skip_case() stores its reason.  ALLOW_SKIPS() in harness.h sets this pointer. */
extern char *skip_reason;
_Noreturn void skip_case(const char *why);

/* End the test with a message unless @condition is true.  Helpers use this, not ASSERT_*(). */
#define must(condition)								\
	((condition) ? (void)0 :						\
	 give_up("%s:%d: not true: %s (%m)", __FILE__, __LINE__, #condition))

/* Poll @condition for up to @seconds.  The macro's value is whether @condition came true. */
#define eventually(seconds, condition)					\
({									\
	double deadline = now() + (seconds);				\
	bool met;							\
									\
	while (!(met = (condition)) && now() < deadline)		\
		usleep(20000);						\
	met;								\
})

/* The timeout, in seconds, for a wait that should always succeed.  It only catches hangs. */
#define PATIENCE	60

double now(void);

bool contains(const char *text, const char *needle);
bool has_an_address(const char *text);
unsigned int count_of(const char *text, const char *needle);

#endif /* _JFT_UTIL_H */
