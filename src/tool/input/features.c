// SPDX-License-Identifier: GPL-2.0
/* Parse the module's features file, which says which parts of the module are working. */
#include <stdlib.h>
#include <string.h>

#include "abi/features.h"
#include "tool/input/features.h"
#include "tool/input/source.h"

static char *next_word(char **line)
{
	char *word = strsep(line, " ");

	if (*line)
		*line += strspn(*line, " ");
	return word;
}

/*
 * Return the features as an array that ends with an element whose name is NULL.  The caller frees
 * the array.  Its strings are valid until the next call.
 */
struct feature *read_features(void)
{
	struct feature *features = NULL;
	static char *text;
	char *rest, *line;
	size_t count = 0;

	free(text);
	text = read_debugfs("features");
	for (rest = text; (line = strsep(&rest, "\n"));) {
		const char *name = next_word(&line), *state = next_word(&line);

		if (line && *name != '#')
			*append(features, count) = (struct feature){
				.name = name,
				.off = !strcmp(state, JF_STATE_OFF),
				.proven = !strcmp(state, JF_STATE_PROVEN),
				.why = strcmp(line, "-") ? line : NULL,
			};
	}
	return grow(features, count, sizeof(*features));
}

/*
 * Find the feature @name in @features.  The file has no line for a feature that doesn't apply to
 * this CPU.  Then the array's zeroed last element is returned, which reads as on and without
 * faults.
 */
const struct feature *feature_named(const struct feature *features, const char *name)
{
	while (features->name && strcmp(features->name, name))
		features++;
	return features;
}

/* Was the module loaded with hook=kprobe? */
bool hook_is_plain_kprobe(void)
{
	char *type = read_text("/sys/module/jitframe/parameters/hook");
	const bool is_kprobe = type && !strcmp(type, "kprobe\n");

	free(type);
	return is_kprobe;
}
