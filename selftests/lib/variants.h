/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Fixtures with one variant for each workload.  The variants are made from the workloads' tables at
 * run time, so a new workload can't be left out of a test.
 */
#ifndef _JFT_VARIANTS_H
#define _JFT_VARIANTS_H

#include "harness.h"
#include "workloads.h"

/*
 * Define @fixture, with a variant for each workload for which @is_wanted returns true.  The
 * variant has the workload's name, and a case finds the workload in variant->workload.
 */
#define WORKLOAD_FIXTURE(fixture, is_wanted)						\
	FIXTURE(fixture) {};								\
	FIXTURE_SETUP(fixture) {}							\
	FIXTURE_TEARDOWN_PARENT(fixture) { end_case(); }				\
	static void __attribute__((__constructor__)) add_##fixture##_variants(void)	\
	{										\
		add_variants(&_##fixture##_fixture_object, is_wanted);			\
	}										\
	FIXTURE_VARIANT(fixture) { const struct workload *workload; }

/* Do at run time what FIXTURE_VARIANT_ADD() does for one variant. */
static inline void add_variants(struct __fixture_metadata *fixture,
				bool (*is_wanted)(const struct workload *workload))
{
	const struct workload *workload;
	unsigned int i;

	for (i = 0; (workload = workload_number(i)); i++) {
		struct {
			struct __fixture_variant_metadata metadata;
			const struct workload *workload;
		} *variant;

		if (!is_wanted(workload))
			continue;
		variant = calloc(1, sizeof(*variant));
		must(variant);
		variant->workload = workload;
		variant->metadata.name = workload->name;
		variant->metadata.data = &variant->workload;
		__register_fixture_variant(fixture, &variant->metadata);
	}
}

static inline bool every_workload(const struct workload *workload)
{
	return true;
}

/*
 * Choose the first workload of each kind of region that can be created and freed repeatedly.  That
 * leaves out the XDP dispatcher, which the kernel creates once and never frees.
 */
static inline bool one_of_each_kind(const struct workload *workload)
{
	unsigned int i = 0;

	if (!can_run(workload) || !strcmp(workload->kind, "bpf-dispatcher"))
		return false;
	while (strcmp(workload_number(i)->kind, workload->kind) || !can_run(workload_number(i)))
		i++;
	return workload_number(i) == workload;
}

#endif /* _JFT_VARIANTS_H */
