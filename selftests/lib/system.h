/* SPDX-License-Identifier: GPL-2.0 */
/* Files, modules, symbols and the log.  A helper that fails ends the test, saying why. */
#ifndef _JFT_SYSTEM_H
#define _JFT_SYSTEM_H

#include <errno.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cpu.h"

#define DEBUGFS		"/sys/kernel/debug/"
#define TRACEFS		"/sys/kernel/tracing/"
#define HARDEN		"/proc/sys/net/core/bpf_jit_harden"
#define KPTR_RESTRICT	"/proc/sys/kernel/kptr_restrict"
#define FTRACE_ENABLED	"/proc/sys/kernel/ftrace_enabled"
#define OPTIMIZE	"/proc/sys/debug/kprobes-optimization"
#define UNPRIVILEGED	"/proc/sys/kernel/unprivileged_bpf_disabled"
#define PARANOID	"/proc/sys/kernel/perf_event_paranoid"
#define KPROBES_ENABLED	DEBUGFS "kprobes/enabled"
#define CAUTIOUS	"/sys/module/jitframe/parameters/cautious"
#define COMPILED	"/sys/module/jitframe/parameters/compiled"

#ifndef ARRAY_SIZE
#define ARRAY_SIZE(array)	(sizeof(array) / sizeof(*(array)))
#endif
#define CHECKED_FORMAT(at, first) __attribute((format(printf, at, first)))

_Noreturn void give_up(const char *format, ...) CHECKED_FORMAT(1, 2);

#define must(condition)								\
	((condition) ? (void)0 :						\
	 give_up("%s:%d: not true: %s (%m)", __FILE__, __LINE__, #condition))

/* Poll for up to @seconds, and give whether @condition came true. */
#define eventually(seconds, condition)					\
({									\
	double deadline = now() + (seconds);				\
	bool met;							\
									\
	while (!(met = (condition)) && now() < deadline)		\
		usleep(20000);						\
	met;								\
})

/* The limit on waits that only guard against a hang. */
#define PATIENCE	60

double now(void);

char *read_all(int fd);
char *read_file(const char *path);
long read_number(const char *path);
int try_write(const char *path, const char *format, ...) CHECKED_FORMAT(2, 3);
#define write_file(...)	must(try_write(__VA_ARGS__) == 0)
long swap_number(const char *path, long value);

int try_load(const char *module, const char *parameters);
int load_altered(const char *const *changes);
bool is_loaded(const char *module);
void load(const char *module, const char *parameters);
void unload(const char *module);

#define NOBODY		65534

void become(uid_t user);
void run_on_cpu(unsigned int cpu);
pid_t must_fork(void);
void reap(pid_t pid);

void log_mark(void);
char *log_since_mark(void);
bool contains(const char *text, const char *needle);
bool has_an_address(const char *text);
unsigned int count_of(const char *text, const char *needle);

#define target(...)	write_file("/dev/jf_target", __VA_ARGS__)

void save_system(void);
void restore_system(void);

#endif /* _JFT_SYSTEM_H */
