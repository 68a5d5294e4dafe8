// SPDX-License-Identifier: GPL-2.0
/*
 * The history: a record of the regions (ranges of generated code) that were removed most recently.
 * It lets an address in an old sample or log be resolved after its code has been freed.
 *
 * Privileged code gets as many slots as the history= parameter says.  Unprivileged users' code
 * shares a second pool of the same size, so that a user who churns filters can't displace
 * privileged entries.  When the users' pool is full, the oldest entry of the user who has the most
 * entries is dropped.
 */
#include <linux/moduleparam.h>
#include <linux/rbtree.h>
#include <linux/spinlock.h>
#include <linux/vmalloc.h>

#include "base/creator.h"
#include "registry/history.h"

#define MAX_SIZE	(1U << 20)
/* Users with an account each; further users share one extra account. */
#define NR_USERS	64

/*
 * The bookkeeping for one entry.  slots[i] belongs to jf_history.dead[i].  The number is the
 * entry's position in the sequence of all deaths, from 0.
 */
struct slot {
	struct rb_node by_number;
	struct list_head in_account;
	u64 number;
};

/* The slots that hold the dead regions of one user, or of all privileged code. */
struct account {
	uid_t creator;
	unsigned int count;
	struct list_head slots;		/* oldest first; not initialised while count is 0 */
};

static unsigned int size = 4096;
module_param_named(history, size, uint, 0444);
MODULE_PARM_DESC(history, "Freed regions to remember, for privileged and other code (4096 each)");

static DEFINE_RAW_SPINLOCK(lock);
static struct slot *slots;
static struct rb_root by_number;
static struct account privileged, users[NR_USERS + 1];
static u64 last_forgotten;	/* the latest time of death among the dropped entries */
struct jf_history jf_history;

int jf_history_init(void)
{
	size_t count = 2 * (size_t)size;

	if (size > MAX_SIZE) {
		pr_err("the history= parameter is too large; give at most %u\n", MAX_SIZE);
		return -EINVAL;
	}
	if (!size)
		return 0;
	slots = __vmalloc(count * (sizeof(struct slot) + sizeof(struct jf_dead_region) +
				   sizeof(struct jf_filter_process)), GFP_KERNEL | __GFP_NOWARN);
	if (!slots) {
		pr_err("not enough memory for history=%u; give a smaller value\n", size);
		return -ENOMEM;
	}
	jf_history.dead = (struct jf_dead_region *)(slots + count);
	jf_history.filters = (struct jf_filter_process *)(jf_history.dead + count);
	return 0;
}

void jf_history_exit(void)
{
	vfree(slots);
}

void jf_history_clear(void)
{
	unsigned long flags;

	raw_spin_lock_irqsave(&lock, flags);
	by_number = RB_ROOT;
	privileged.count = 0;
	memset(users, 0, sizeof(users));
	last_forgotten = 0;
	jf_history.size = 0;
	jf_history.deaths = 0;
	raw_spin_unlock_irqrestore(&lock, flags);
}

static struct jf_dead_region *dead_in(const struct slot *slot)
{
	return &jf_history.dead[slot - slots];
}

/*
 * Return @creator's account.  A user who has no entries yet gets an empty account, or the shared
 * one, users[NR_USERS], if none is empty.
 */
static struct account *account_of(uid_t creator)
{
	struct account *account, *unused = &users[NR_USERS];

	if (creator == JF_PRIVILEGED)
		return &privileged;
	for (account = users; account < users + NR_USERS; account++) {
		if (!account->count)
			unused = account;
		else if (account->creator == creator)
			return account;
	}
	unused->creator = creator;
	return unused;
}

/*
 * The account @own needs a slot for a new entry.  Return the account whose oldest entry must be
 * dropped to make room, or NULL if @own's pool still has an unused slot.
 */
static struct account *choose_victim(struct account *own)
{
	struct account *account, *largest = own;

	if (own == &privileged)
		return own->count == size ? own : NULL;
	if (jf_history.size - privileged.count < size)
		return NULL;
	for (account = users; account < users + ARRAY_SIZE(users); account++)
		if (account->count > largest->count)
			largest = account;
	return largest;
}

static struct slot *forget_oldest(struct account *account)
{
	struct slot *slot = list_first_entry(&account->slots, struct slot, in_account);

	list_del(&slot->in_account);
	account->count--;
	rb_erase(&slot->by_number, &by_number);
	last_forgotten = max(last_forgotten, dead_in(slot)->died);
	return slot;
}

static bool is_older(struct rb_node *a, const struct rb_node *b)
{
	return rb_entry(a, struct slot, by_number)->number <
	       rb_entry(b, struct slot, by_number)->number;
}

static struct slot *take_slot(uid_t creator)
{
	struct account *own = account_of(creator), *victim = choose_victim(own);
	struct slot *slot = victim ? forget_oldest(victim) : &slots[jf_history.size++];

	if (!own->count++)
		INIT_LIST_HEAD(&own->slots);
	list_add_tail(&slot->in_account, &own->slots);
	slot->number = jf_history.deaths;
	rb_add(&slot->by_number, &by_number, is_older);
	return slot;
}

/* Record that @region was removed at the time @died.  Called under the registry's lock. */
void jf_history_add(const struct jf_region *region, u64 died)
{
	unsigned long flags;

	raw_spin_lock_irqsave(&lock, flags);
	if (size) {
		const struct slot *slot = take_slot(region->creator);
		const struct jf_filter *filter = jf_region_filter(region);
		struct jf_dead_region *dead = dead_in(slot);

		jf_history.filters[slot - slots] =
			filter ? filter->process : (struct jf_filter_process){};
		dead->start = region->start;
		dead->born = region->born;
		dead->died = died;
		dead->size = region->size;
		dead->id = region->id;
		dead->hardened = jf_region_is_hardened(region);
		strscpy(dead->kind, jf_region_kind(region), sizeof(dead->kind));
		strscpy(dead->name, jf_region_name(region), sizeof(dead->name));
	} else {
		last_forgotten = died;
	}
	jf_history.deaths++;
	raw_spin_unlock_irqrestore(&lock, flags);
}

/*
 * The comparison for rb_find_first().  Every slot whose number is at least *@key counts as a match,
 * so the search returns the lowest such number.
 */
static int compare(const void *key, const struct rb_node *node)
{
	return *(const u64 *)key > rb_entry(node, struct slot, by_number)->number;
}

/*
 * Find the oldest entry whose number is at least *@number.  Copy it to @dead and @filter, and store
 * its number in *@number.  Returns false if there is no such entry.
 */
bool jf_history_get(u64 *number, struct jf_dead_region *dead, struct jf_filter_process *filter)
{
	const struct slot *slot;
	unsigned long flags;

	raw_spin_lock_irqsave(&lock, flags);
	slot = rb_entry_safe(rb_find_first(number, &by_number, compare), struct slot, by_number);
	if (slot) {
		*number = slot->number;
		*dead = *dead_in(slot);
		*filter = jf_history.filters[slot - slots];
	}
	raw_spin_unlock_irqrestore(&lock, flags);
	return slot;
}

/*
 * Return how many dead regions the history has dropped, and store in *@latest the latest time at
 * which one of those regions died.
 */
u64 jf_history_lost(u64 *latest)
{
	unsigned long flags;
	u64 lost;

	raw_spin_lock_irqsave(&lock, flags);
	lost = jf_history.deaths - jf_history.size;
	*latest = last_forgotten;
	raw_spin_unlock_irqrestore(&lock, flags);
	return lost;
}
