// SPDX-License-Identifier: GPL-2.0
/*
 * Validate the arguments of the exported functions.  Each check returns 0, or logs the cause
 * through jf_refuse() and returns a negative errno.
 */
#include <linux/ratelimit.h>
#include <linux/uaccess.h>
#include <arch/abi.h>
#include <arch/registry.h>

#include "abi/names.h"
#include "api/api.h"
#include "base/stats.h"
#include "compat/kallsyms.h"
#include "registry/registry.h"

#define REGION_FLAGS	(JITFRAME_REPLACE | JITFRAME_LISTED | JITFRAME_HARDENED | JITFRAME_AT_ENTRY)
#define ROW_FLAGS	(JITFRAME_ROW_NO_CALL | JITFRAME_ROW_DETOUR | JITFRAME_ROW_COPY | \
			 (JF_CPU.dwarf_link ? JITFRAME_ROW_RA_REGISTERS : 0))

/*
 * Count a refused call from @owner, which may be NULL, log @cause with a rate limit, and return
 * @err.  @cause is printed unescaped, so it must not contain a name or kind from the refused call.
 */
int jf_refuse(const struct module *owner, int err, const char *cause)
{
	static DEFINE_RATELIMIT_STATE(limit, DEFAULT_RATELIMIT_INTERVAL, 50);

	jf_count(JF_REFUSED);
	if (__ratelimit(&limit))
		pr_warn("refused a call from %s: %s (%pe)\n", owner ? owner->name : "a module",
			cause, ERR_PTR(err));
	return err;
}

/*
 * Refuse @desc with -EEXIST because it overlaps a registered region.  The message also names the
 * module that owns that region, which may be the one at fault: it may have freed its code without
 * unregistering it.
 */
int jf_refuse_overlap(const struct jitframe_desc *desc)
{
	char other[MODULE_NAME_LEN], cause[MODULE_NAME_LEN + 64];

	if (!jf_registry_first_owner(desc->start, desc->start + desc->size - 1, other))
		return jf_refuse(desc->owner, -EEXIST, "the range overlaps another region");
	snprintf(cause, sizeof(cause), "the range overlaps another region, which belongs to %s",
		 other);
	return jf_refuse(desc->owner, -EEXIST, cause);
}

int jf_check_code(const struct module *owner, size_t size, enum jitframe_code code)
{
	if (!size)
		return jf_refuse(owner, -EINVAL, "the range is empty");
	if (size > JITFRAME_MAX_SIZE)
		return jf_refuse(owner, -EFBIG, "the range is larger than 256 MiB");
	if (code > JITFRAME_CODE_BPF_TRAMPOLINE)
		return jf_refuse(owner, -EINVAL, "code isn't a value of enum jitframe_code");
	return 0;
}

static int check_frame(const struct module *owner, const struct jitframe_row *row)
{
	const char *fault = jf_row_fault(row);

	if (row->cfa > JITFRAME_MAX_FRAME || -row->bp > JITFRAME_MAX_FRAME)
		fault = "a frame is larger than the stack";
	return fault ? jf_refuse(owner, -EDOM, fault) : 0;
}

static bool is_base(unsigned int base)
{
	return !base || (base < ARRAY_SIZE(JF_CPU.bases) && JF_CPU.bases[base].word);
}

int jf_check_rows(const struct module *owner, const struct jitframe_row *rows,
		  unsigned int nr_rows, size_t size, unsigned long origin)
{
	const struct jitframe_row *row;
	int err = 0;

	if (!rows != !nr_rows)
		return jf_refuse(owner, -EINVAL, "give both rows and nr_rows, or neither");
	if (nr_rows > JITFRAME_MAX_ROWS)
		return jf_refuse(owner, -E2BIG, "too many rows; the limit is JITFRAME_MAX_ROWS");

	for (row = rows; nr_rows-- && !err; row++) {
		if (row->offset >= size)
			return jf_refuse(owner, -ERANGE, "a row's offset is outside the region");
		if (row == rows ? row->offset : row->offset <= row[-1].offset)
			return jf_refuse(owner, -EILSEQ, "the rows aren't sorted from offset 0");
		if (!is_base(row->base) || row->reason >= ARRAY_SIZE(jf_reason_names) ||
		    (row->flags & ~ROW_FLAGS))
			return jf_refuse(owner, -EINVAL, "unknown base, flag or reason in a row");
		if (row->flags & JITFRAME_ROW_DETOUR ? !origin : row->flags & JITFRAME_ROW_COPY)
			return jf_refuse(owner, -EINVAL,
					 "a DETOUR row has no origin, or a COPY row lacks DETOUR");
		if (row->base)
			err = check_frame(owner, row);
	}
	return err;
}

static int check_names(const struct jitframe_desc *desc)
{
	const char *end = desc->kind;

	if (!desc->kind || !*desc->kind || !desc->name || !*desc->name)
		return jf_refuse(desc->owner, -EINVAL, "the kind or the name is missing");
	while ((*end >= 'a' && *end <= 'z') || (*end >= '0' && *end <= '9') || *end == '-')
		end++;
	if (end - desc->kind > JITFRAME_MAX_KIND)
		return jf_refuse(desc->owner, -ENAMETOOLONG, "the kind is too long");
	if (strnlen(desc->name, JITFRAME_MAX_NAME + 1) > JITFRAME_MAX_NAME)
		return jf_refuse(desc->owner, -ENAMETOOLONG, "the name is too long");
	if (*end)
		return jf_refuse(desc->owner, -EINVAL, "the kind isn't made of a-z, 0-9 and -");
	return 0;
}

static bool is_mapped(unsigned long addr)
{
	u8 byte;

	/*
	 * Check the address first: on some CPUs copy_from_kernel_nofault() can succeed on a user
	 * address.
	 */
	return jf_is_kernel_address(addr) && !copy_from_kernel_nofault(&byte, (void *)addr, 1);
}

static int check_range(const struct jitframe_desc *desc)
{
	unsigned long last = desc->start + desc->size - 1;

	if (jf_is_compiled(desc->start, last))
		return jf_refuse(desc->owner, -EPERM, "the range overlaps vmlinux or a module");
	if (!is_mapped(desc->start) || !is_mapped(last))
		return jf_refuse(desc->owner, -EFAULT, "the range isn't mapped kernel memory");
	return 0;
}

int jf_check_desc(const struct jitframe_desc *desc)
{
	if (!desc || !desc->owner)
		return jf_refuse(NULL, -EINVAL, "desc or desc->owner is NULL");
	if (desc->flags & ~REGION_FLAGS)
		return jf_refuse(desc->owner, -EINVAL, "desc->flags has an unknown bit set");
	if (desc->start + desc->size < desc->start)
		return jf_refuse(desc->owner, -EOVERFLOW, "start + size wraps round past zero");

	return jf_check_code(desc->owner, desc->size, desc->code) ?: check_names(desc) ?:
	       jf_check_rows(desc->owner, desc->rows, desc->nr_rows, desc->size, desc->origin) ?:
	       check_range(desc);
}
