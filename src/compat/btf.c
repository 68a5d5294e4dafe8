// SPDX-License-Identifier: GPL-2.0
/* Find the offsets of members in the kernel's private structures, from vmlinux's BTF. */
#include "compat/imports.h"

/*
 * Look for the member named @field->name in the structure @type, and store its offset in @field,
 * along with its length if it is an array.  Returns true if the member exists, and has the BTF kind
 * and the size that @field expects.
 */
static bool find_field(const struct btf *btf, const struct btf_type *type, struct jf_field *field)
{
	const struct btf_member *member;
	int i;

	for_each_member(i, type, member) {
		const struct btf_type *member_type = btf_type_by_id(btf, member->type);

		if (strcmp(jf_call(btf_name_by_offset)(btf, member->name_off), field->name))
			continue;
		field->offset = __btf_member_bit_offset(type, member) / BITS_PER_BYTE;
		if (btf_is_array(member_type))
			field->length = btf_array(member_type)->nelems;
		return BTF_INFO_KIND(member_type->info) == field->kind &&
		       (!field->size || member_type->size == field->size);
	}
	return false;
}

/*
 * Look up the @nr members that @fields describes in the kernel's struct @name, and fill in their
 * offsets.  Returns false if the kernel has no BTF, or if any member is missing or has an
 * unexpected type.  May sleep.
 */
bool jf_find_fields(const char *name, struct jf_field *fields, unsigned int nr)
{
	const struct btf *btf = jf_call(bpf_get_btf_vmlinux)();
	s32 id = IS_ERR_OR_NULL(btf) ? -ENOENT :
		 jf_call(btf_find_by_name_kind)(btf, name, BTF_KIND_STRUCT);

	while (id > 0 && nr && find_field(btf, btf_type_by_id(btf, id), &fields[nr - 1]))
		nr--;
	return !nr;
}
