// SPDX-License-Identifier: GPL-2.0
/*
 * A cache of the answers of jf_read_ahead(), which decodes a compiled function to find its return
 * address.  The cache takes no lock and works in any context.  It is plain C, and also builds in
 * user space.
 *
 * Each entry stores a hash of the code from which its answer was derived, and every lookup hashes
 * that code again.  So nothing has to invalidate an entry: it stops matching as soon as the code is
 * patched, by whatever means, or other code is loaded at that address.
 *
 * The hash also covers the entry's other word, the head.  If two writers race and leave the head of
 * one with the hash of the other, a lookup misses.  It doesn't return a wrong answer.
 */
#include <linux/compiler.h>

#include "compiled/compiled.h"

#define INDEX_BITS	13
#define MAX_SPAN	2048	/* the most bytes of code that an entry may depend on */
#define SCRAMBLE	0x9e3779b97f4a7c15ULL

/* An answer, and the range of code that it was derived from, packed into one word. */
union head {
	struct {
		u64 key:22;	/* the low bits of key_of() */
		u64 before:12;	/* the range starts this many bytes before the instruction */
		u64 size:12;	/* the range's size in bytes: at least sizeof(struct pair) */
		u64 finding:3;
		u64 offset:15;
	};
	u64 all;
};

struct pair {
	u64 first, second;
};

static struct entry {
	u64 head, hash;
} entries[1 << INDEX_BITS];

static u64 key_of(const u8 *pc, enum jf_proof proof)
{
	return (unsigned long)pc << 1 | proof;
}

static struct entry *entry_for(u64 key)
{
	return &entries[key * SCRAMBLE >> (64 - INDEX_BITS)];
}

static u64 mix(u64 hash, u64 word)
{
	return ((hash << 27 | hash >> 37) ^ word) * SCRAMBLE;
}

static __always_inline u64 mix_pair(u64 hash, const u8 *at)
{
	struct pair pair;

	__builtin_memcpy(&pair, at, sizeof(pair));
	return mix(mix(hash, pair.first), pair.second);
}

/*
 * Hash @head, @key and the range of code around @pc that @head describes.  The answer also depends
 * on the bounds and the ftrace site of @function, so hash those addresses too.
 */
static __always_inline u64 hash_of(union head head, u64 key, const u8 *pc,
				   const struct jf_function *function)
{
	const u8 *at = pc - head.before, *const last = at + head.size - sizeof(struct pair);
	u64 hash = mix(mix(head.all, key), (unsigned long)function->start);

	hash = mix(mix(hash, (unsigned long)function->end), (unsigned long)function->site);
	for (; at < last; at += sizeof(struct pair))
		hash = mix_pair(hash, at);
	return mix_pair(hash, last);
}

/* Return the cached answer for @pc and @proof.  On a miss, the finding is JF_OUTSIDE. */
struct jf_answer jf_recall_answer(const u8 *pc, const struct jf_function *function,
				  enum jf_proof proof)
{
	const u64 key = key_of(pc, proof);
	const struct entry *entry = entry_for(key);
	const union head head = { .all = READ_ONCE(entry->head) }, wanted = { .key = key };
	const long before = head.before, size = head.size;

	if (head.key != wanted.key || !size || before > pc - function->start ||
	    size - before > function->end - pc ||
	    hash_of(head, key, pc, function) != READ_ONCE(entry->hash))
		return (struct jf_answer){ JF_OUTSIDE };
	return (struct jf_answer){ .finding = head.finding, .offset = head.offset };
}

/*
 * Cache @answer for @pc and @proof.  It was derived from the code between @start and @end, which
 * lies within @function.  The hash reads 16 bytes at a time, so a shorter range is widened, within
 * the function.  Nothing is cached if the range is too long, or the function too short.
 */
void jf_keep_answer(const u8 *pc, const struct jf_function *function, enum jf_proof proof,
		    struct jf_answer answer, const u8 *start, const u8 *end)
{
	const long least = sizeof(struct pair), size = end - start < least ? least : end - start;
	const u64 key = key_of(pc, proof);
	struct entry *entry = entry_for(key);
	union head head;

	if (size > MAX_SPAN || size > function->end - function->start)
		return;
	if (size > function->end - start)
		start = function->end - size;
	head = (union head){ { key, pc - start, size, answer.finding, answer.offset } };
	WRITE_ONCE(entry->head, head.all);
	WRITE_ONCE(entry->hash, hash_of(head, key, pc, function));
}
