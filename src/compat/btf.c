// SPDX-License-Identifier: GPL-2.0
#include "compat/imports.h"

static bool find_field(const struct btf *btf, const struct btf_type *type, struct jf_field *field)
{
	const struct btf_member *member;
	int i;

	for_each_member(i, type, member) {
		const struct btf_type *its = btf_type_by_id(btf, member->type);

		if (strcmp(jf_call(btf_name_by_offset)(btf, member->name_off), field->name))
			continue;
		field->offset = __btf_member_bit_offset(type, member) / BITS_PER_BYTE;
		if (btf_is_array(its))
			field->length = btf_array(its)->nelems;
		return BTF_INFO_KIND(its->info) == field->kind &&
		       (!field->size || its->size == field->size);
	}
	return false;
}

/* Fill in the offsets of @fields in struct @name.  Returns whether all are as expected. */
bool jf_find_fields(const char *name, struct jf_field *fields, unsigned int nr)
{
	const struct btf *btf = jf_call(bpf_get_btf_vmlinux)();
	s32 id = IS_ERR_OR_NULL(btf) ? -ENOENT :
		 jf_call(btf_find_by_name_kind)(btf, name, BTF_KIND_STRUCT);

	while (id > 0 && nr && find_field(btf, btf_type_by_id(btf, id), &fields[nr - 1]))
		nr--;
	return !nr;
}
