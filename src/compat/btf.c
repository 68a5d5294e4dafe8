// SPDX-License-Identifier: GPL-2.0
/* Look up the kernel's private structures and functions in vmlinux's BTF. */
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

/* Return the type of @kind that is called @name, or NULL.  Store vmlinux's BTF in *@btf. */
static const struct btf_type *find_type(const char *name, u8 kind, const struct btf **btf)
{
	s32 id;

	*btf = jf_call(bpf_get_btf_vmlinux)();
	id = IS_ERR_OR_NULL(*btf) ? -ENOENT : jf_call(btf_find_by_name_kind)(*btf, name, kind);
	return id > 0 ? btf_type_by_id(*btf, id) : NULL;
}

/* Return how many parameters the function @name has, or 0 if BTF doesn't say.  May sleep. */
unsigned int jf_count_parameters(const char *name)
{
	const struct btf *btf;
	const struct btf_type *function = find_type(name, BTF_KIND_FUNC, &btf);

	return function ? btf_type_vlen(btf_type_by_id(btf, function->type)) : 0;
}

/*
 * Look up the @nr members that @fields describes in the kernel's struct @name, and fill in their
 * offsets.  Returns false if the kernel has no BTF, or if any member is missing or has an
 * unexpected type.  May sleep.
 */
bool jf_find_fields(const char *name, struct jf_field *fields, unsigned int nr)
{
	const struct btf *btf;
	const struct btf_type *type = find_type(name, BTF_KIND_STRUCT, &btf);

	while (type && nr && find_field(btf, type, &fields[nr - 1]))
		nr--;
	return !nr;
}
