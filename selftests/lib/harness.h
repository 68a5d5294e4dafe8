/* SPDX-License-Identifier: GPL-2.0 */
/*
 * kselftest's harness, with fixtures that call end_case() after each case.  They do so in the
 * parent process, so it happens even if the case crashes.  CASE() defines a case with the fixture
 * "clean", and CASE_OF() a case with any fixture.
 */
#ifndef _JFT_HARNESS_H
#define _JFT_HARNESS_H

#include <kselftest_harness.h>

#include "patches.h"
#include "symbols.h"
#include "system.h"

/* A fixture's setup uses this macro to let the library skip the case, with skip_case(). */
#define ALLOW_SKIPS()		(skip_reason = _metadata->results->reason)

/*
 * A case that fails an assertion doesn't get as far as stopping its child processes.  Such a child
 * would keep the test's output open, and kselftest's runner would wait for the end of that output
 * for ever.  kselftest's harness gives each case its own process group, and runs the fixture's
 * FIXTURE_TEARDOWN_PARENT() in the leader of that group.  So end_case() ignores SIGTERM, and then
 * sends SIGTERM to the whole group.
 */
static inline void end_case(void)
{
	signal(SIGTERM, SIG_IGN);
	kill(-getpid(), SIGTERM);
	restore_system();
}

FIXTURE(clean) {};
FIXTURE_SETUP(clean) { ALLOW_SKIPS(); }
FIXTURE_TEARDOWN_PARENT(clean) { end_case(); }

/* This fixture sets bpf_jit_harden to 0, for cases that need the addresses of BPF code. */
FIXTURE(unhardened) {};
FIXTURE_TEARDOWN_PARENT(unhardened) { end_case(); }

FIXTURE_SETUP(unhardened)
{
	ALLOW_SKIPS();
	swap_number(HARDEN, 0);
}

/* This fixture skips its cases on a kernel without livepatch. */
FIXTURE(patching) {};
FIXTURE_TEARDOWN_PARENT(patching) { end_case(); }

FIXTURE_SETUP(patching)
{
	ALLOW_SKIPS();
	need_livepatch();
}

/* The timeout only catches hangs.  It is long because a debug kernel is slow under emulation. */
#define CASE_OF(fixture, name)	TEST_F_TIMEOUT(fixture, name, 600)
#define CASE(name)		CASE_OF(clean, name)

static void __attribute__((__constructor__)) prepare_tests(void)
{
	setvbuf(stdout, NULL, _IOLBF, 0);
	save_system();
}

#endif /* _JFT_HARNESS_H */
