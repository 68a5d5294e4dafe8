// SPDX-License-Identifier: GPL-2.0
#include "tool/text/encodings.h"

#define ENOUGH	8

#define MAGIC(bytes, complaint)	{ bytes, sizeof(bytes) - 1, complaint }
#define UTF_16(name)		"UTF-16: convert it with 'iconv -f " name "'"
#define PACKED(name, command)	"compressed with " name ": pipe it through '" command "'"

static const struct magic {
	const char *bytes;
	size_t size;
	const char *complaint;
} magics[] = {
	MAGIC("\xff\xfe\0\0", "UTF-32: convert it with 'iconv -f utf-32'"),
	MAGIC("\xff\xfe", UTF_16("utf-16")),
	MAGIC("\xfe\xff", UTF_16("utf-16")),
	MAGIC("\x1f\x8b", PACKED("gzip", "zcat")),
	MAGIC("\xfd\x37zXZ\0", PACKED("xz", "xzcat")),
	MAGIC("(\xb5\x2f\xfd", PACKED("zstd", "zstdcat")),
	MAGIC("\004\042\115\030", PACKED("lz4", "lz4cat")),
	MAGIC("PK\3\4", PACKED("zip", "funzip")),
	MAGIC("PERFILE2", "perf's own data: pipe 'perf script' instead"),
	MAGIC("LPKSHHRH", "a journal's own file: pipe 'journalctl --file' instead"),
};

/* Is it too soon to tell?  None of these has a whole line at its start. */
bool may_be_encoded(struct span start)
{
	return size_of(start) < ENOUGH && !find_byte(start, '\n');
}

static bool has_every_other_byte_zero(const char *bytes, size_t zero)
{
	size_t i;

	for (i = 0; i < ENOUGH; i++)
		if (!bytes[i] != (i % 2 == zero))
			return false;
	return true;
}

/* What it is and what to do, or NULL. */
const char *complaint_about(struct span start)
{
	const struct magic *magic;

	for (magic = magics; magic < magics + ARRAY_SIZE(magics); magic++)
		if (size_of(start) >= magic->size &&
		    !memcmp(start.start, magic->bytes, magic->size))
			return magic->complaint;
	if (size_of(start) < ENOUGH)
		return NULL;
	if (starts_with(start, "BZh") && !memcmp(start.start + 4, "1AY&", 4))
		return PACKED("bzip2", "bzcat");
	if (has_every_other_byte_zero(start.start, 1))
		return UTF_16("utf-16le");
	return has_every_other_byte_zero(start.start, 0) ? UTF_16("utf-16be") : NULL;
}
