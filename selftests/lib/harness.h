/* SPDX-License-Identifier: GPL-2.0 */
/* kselftest's harness, with a fixture that puts the system back as it was. */
#ifndef _JFT_HARNESS_H
#define _JFT_HARNESS_H

#include <kselftest_harness.h>

#include "symbols.h"
#include "system.h"

FIXTURE(clean) {};
FIXTURE_SETUP(clean) {}
FIXTURE_TEARDOWN_PARENT(clean) { restore_system(); }

/* For tests that need to see the addresses of BPF code. */
FIXTURE(unhardened) {};
FIXTURE_SETUP(unhardened) { swap_number(HARDEN, 0); }
FIXTURE_TEARDOWN_PARENT(unhardened) { restore_system(); }

/* The limit only catches hangs: a checking kernel under emulation is slow. */
#define CASE_OF(fixture, name)	TEST_F_TIMEOUT(fixture, name, 600)
#define CASE(name)		CASE_OF(clean, name)

static void __attribute__((__constructor__)) prepare_tests(void)
{
	setvbuf(stdout, NULL, _IOLBF, 0);
	save_system();
}

#endif /* _JFT_HARNESS_H */
