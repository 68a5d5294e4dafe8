// SPDX-License-Identifier: GPL-2.0
/*
 * Copy the source file and line numbers of a BPF program that is being unloaded.  The kernel frees
 * them with the program, but a stack that was recorded earlier may still need to be resolved.
 */
#include "base/creator.h"
#include "compat/bpf.h"
#include "providers/providers.h"
#include "registry/lines.h"
#include "registry/registry.h"

/* The limit on one program's source files.  A line in any further file is kept as 0: unknown. */
#define MAX_FILES	64

/* The distinct names of the source files that one program's lines refer to. */
struct files {
	u32 in_btf[MAX_FILES];	/* each name's offset in the BTF's strings */
	u16 kept_at[MAX_FILES];	/* each name's offset in our copy */
	unsigned int count;
	size_t size;		/* of all the names, with their NULs */
};

/*
 * Return the index in @files of the file name at offset @name in @btf's strings, and add the name
 * if it is new.  Returns MAX_FILES if there is no room to add it.
 */
static unsigned int find_or_add(struct files *files, const struct btf *btf, u32 name)
{
	unsigned int i;

	for (i = files->count; i--;)
		if (files->in_btf[i] == name)
			return i;
	if (files->count == MAX_FILES || files->size > U16_MAX)
		return MAX_FILES;
	files->in_btf[files->count] = name;
	files->kept_at[files->count] = files->size;
	files->size += strlen(jf_btf_string(btf, name)) + 1;
	return files->count++;
}

/*
 * Was @prog loaded with CAP_BPF in the initial user namespace?  A loader that has only a BPF token
 * can supply source lines too.  The space for kept lines is limited, and such a user must not be
 * able to push out the lines of privileged programs.
 */
static bool is_privileged(const struct bpf_prog *prog)
{
	const struct jf_region *region;
	bool privileged;

	rcu_read_lock();
	region = jf_registry_find((unsigned long)prog->bpf_func);
	privileged = region && region->creator == JF_PRIVILEGED;
	rcu_read_unlock();
	return privileged;
}

/*
 * Keep a copy of the source lines of @prog, which is being unloaded.  This runs in a site's handler
 * and can't sleep, so the lines are lost if no memory is available at once.
 */
void jf_keep_lines(const struct bpf_prog *prog)
{
	const struct bpf_prog_aux *aux = prog->aux;
	struct jf_lines *kept;
	struct files files;
	unsigned int i;

	if (!aux->nr_linfo || !aux->jited_linfo || !jf_has(JF_LINES) ||
	    !jf_lines_may_fit(aux->nr_linfo) || !is_privileged(prog) ||
	    (IS_ENABLED(CONFIG_PREEMPT_RT) && !preemptible()))
		return;

	files.count = 0;
	files.size = 0;
	for (i = 0; i < aux->nr_linfo; i++)
		find_or_add(&files, aux->btf, aux->linfo[i].file_name_off);
	kept = jf_lines_new(aux->id, aux->nr_linfo, files.size);
	if (!kept)
		return;

	for (i = 0; i < files.count; i++)
		strscpy(jf_lines_files(kept) + files.kept_at[i],
			jf_btf_string(aux->btf, files.in_btf[i]), files.size - files.kept_at[i]);
	for (i = 0; i < aux->nr_linfo; i++) {
		unsigned int file = find_or_add(&files, aux->btf, aux->linfo[i].file_name_off);

		kept->lines[i] = (struct jf_line){ .address = (unsigned long)aux->jited_linfo[i] };
		if (file < MAX_FILES) {
			kept->lines[i].line_col = aux->linfo[i].line_col;
			kept->lines[i].file = files.kept_at[file];
		}
	}
	jf_lines_add(kept);
}
