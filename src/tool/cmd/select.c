// SPDX-License-Identifier: GPL-2.0
/* Choose regions by selectors on the command line, such as "id 12" or "name calls". */
#include <glob.h>
#include <stdlib.h>
#include <string.h>

#include "abi/names.h"
#include "tool/base/print.h"
#include "tool/cmd/select.h"

#define TAG_DIGITS	16

/* Is @region called @name?  The user may give @name raw, or with the escapes that list prints. */
bool matches_name(const struct region *region, const char *name)
{
	return is_called(region, name) || is_called(region, unescape(strdupa(name)));
}

static bool has_id(const struct region *region, const char *id)
{
	return region->id == strtoul(id, NULL, 10);
}

static bool has_tag(const struct region *region, const char *tag)
{
	return !strncmp(region->name, "bpf_prog_", strlen("bpf_prog_")) &&
	       !strncasecmp(region->name + strlen("bpf_prog_"), tag, TAG_DIGITS);
}

static bool has_kind(const struct region *region, const char *kind)
{
	return !strcmp(region->kind, kind);
}

/*
 * Return the concatenated /proc/@pid/fdinfo files of the descriptors that refer to a BPF program,
 * directly or through a link.  The text is cached until a call with another @pid.
 */
static const char *descriptors_of(const char *pid)
{
	static const char *known_for;
	static char *all;
	char *pattern;
	glob_t files;
	size_t size, i;
	FILE *text;

	if (known_for == pid)
		return all;
	known_for = pid;
	free(all);
	text = checked(open_memstream(&all, &size));
	pattern = format_text("/proc/%s/fdinfo/*", pid);
	if (!glob(pattern, GLOB_NOSORT, NULL, &files)) {
		for (i = 0; i < files.gl_pathc; i++) {
			char *info = read_text(files.gl_pathv[i]);

			if (info && strstr(info, "prog_id:"))
				fputs(info, text);
			free(info);
		}
		globfree(&files);
	}
	fclose(text);
	free(pattern);
	return all;
}

/* Did process @pid install the classic filter @region, or does it have @region's program open? */
static bool has_pid(const struct region *region, const char *pid)
{
	char line[sizeof("\nprog_id:\t4294967295\n")];

	if (region->filter.pid)
		return region->filter.pid == strtoul(pid, NULL, 10);
	snprintf(line, sizeof(line), "\nprog_id:\t%u\n", region->id);
	return !options.from && !region->died && is_built_in(region, JF_KIND_BPF_PROG) &&
	       strstr(descriptors_of(pid), line);
}

static const struct selector {
	const char *word;
	bool (*fits)(const struct region *region, const char *value);
	const char *digits;	/* the characters allowed in the value; NULL allows any */
	size_t least, most;	/* limits on the value's length */
	const char *wanted;	/* describes a valid value, for the error message */
} selectors[] = {
	{ "id", has_id, "0123456789", 1, 10, "a number above 0" },
	{ "name", matches_name },
	{ "tag", has_tag, "0123456789abcdefABCDEF", TAG_DIGITS, TAG_DIGITS,
	  "16 hexadecimal digits" },
	{ "kind", has_kind },
	{ "pid", has_pid, "0123456789", 1, 10, "a number above 0" },
};

static const struct selector *selector_named(const char *word)
{
	const struct selector *selector;

	for (selector = selectors; selector < selectors + ARRAY_SIZE(selectors); selector++)
		if (!strcmp(selector->word, word))
			return selector;
	fail(STATUS_USAGE, "'%s' isn't a selector: use id, name, tag, kind or pid", word);
}

/* Exit with a usage error unless @words consists of pairs of a selector and a valid value. */
void check_selectors(char **words)
{
	for (; *words; words += 2) {
		const struct selector *selector = selector_named(*words);
		const char *value = words[1];

		if (!value)
			fail(STATUS_USAGE, "%s needs a value", *words);
		if (selector->digits &&
		    (value[strspn(value, selector->digits)] || strlen(value) < selector->least ||
		     strlen(value) > selector->most || (selector->least == 1 && !atol(value))))
			fail(STATUS_USAGE, "%s takes %s, not '%s'", *words, selector->wanted,
			     value);
	}
}

/*
 * Return those of the @count @regions that match every selector in @words, which must have passed
 * check_selectors().  Exits with an error if there are selectors and no region matches them.
 */
struct selection select_regions(struct region *regions, size_t count, char **words)
{
	struct selection chosen = {};
	char **word;
	size_t i;

	for (i = 0; i < count; i++) {
		for (word = words; *word && selector_named(*word)->fits(&regions[i], word[1]);)
			word += 2;
		if (!*word)
			*append(chosen.regions, chosen.count) = &regions[i];
	}
	if (*words && !chosen.count)
		fail(STATUS_NO, "no region has %s %s%s", words[0], words[1],
		     words[2] ? " and matches the other selectors" : "");
	return chosen;
}
