/* SPDX-License-Identifier: GPL-2.0 */
/* The CPUs whose exports and debugfs files the tool can read, whichever CPU it runs on. */
#ifndef _JF_TOOL_BASE_CPUS_H
#define _JF_TOOL_BASE_CPUS_H

#include <arch/abi.h>

/*
 * The Makefile defines CPU_NAMES as "jf_cpu_arm64, jf_cpu_x86,", with a trailing comma.  JF_CPU,
 * the CPU that the tool is built for, completes the declaration.
 */
extern const struct jf_cpu CPU_NAMES JF_CPU;
extern const struct jf_cpu *const all_cpus[];	/* ends with NULL */

const struct jf_cpu *cpu_named(const char *machine);

#endif /* _JF_TOOL_BASE_CPUS_H */
