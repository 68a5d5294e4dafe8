/* SPDX-License-Identifier: GPL-2.0 */
/* kselftest's harness, with fixtures that put the system back as it was. */
#ifndef _JFT_HARNESS_H
#define _JFT_HARNESS_H

#include <kselftest_harness.h>

#include "system.h"

#define CLEAN_FIXTURE(name)	\
	FIXTURE(name) {};	\
	FIXTURE_SETUP(name) {}	\
	FIXTURE_TEARDOWN_PARENT(name) { restore_system(); }

/* The limit only catches hangs: a checking kernel under emulation is slow. */
#define CASE(fixture, name)	TEST_F_TIMEOUT(fixture, name, 300)

static void __attribute__((__constructor__)) prepare_tests(void)
{
	setvbuf(stdout, NULL, _IOLBF, 0);
	save_system();
}

#endif /* _JFT_HARNESS_H */
