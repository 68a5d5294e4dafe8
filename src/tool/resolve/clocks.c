// SPDX-License-Identifier: GPL-2.0
/*
 * Compare the time of a frame with the lifetimes of regions (ranges of generated code).
 *
 * Regions' times are in CLOCK_MONOTONIC.  printk's clock and perf's default clock are only close to
 * that, so a frame's time may be off by up to CLOCK_SKEW.
 */
#include "tool/input/namespaces.h"
#include "tool/resolve/clocks.h"
#include "tool/resolve/nearest.h"

#define CLOCK_SKEW	(2 * NSEC_PER_SEC)

/* Could @region have existed at the time of @frame, given that the clocks may differ? */
bool may_have_lived(const struct region *region, const struct frame *frame)
{
	return !has_time(frame) || time_from_life(region, frame->when.time) <= CLOCK_SKEW;
}

/*
 * @answer has the last region that was at @place.  Replace it with the region there at @time.
 *
 * If no region was there at @time, the CPU may have run code after it was freed, which is just when
 * an oops happens.  So prefer the region that had been freed.  If the next region was created so
 * soon that the clocks' difference could also explain the frame, give both regions.
 */
void choose_by_time(const struct table *table, uint64_t time, uint64_t place, struct answer *answer)
{
	struct region *later = answer->match.region, *freed = NULL;

	answer->by_clock = answer->match.nr_earlier;
	if (!lived_at(later, time))
		later = nearest_at(table, place, time, NOT_YET_FREED, NULL, NULL);
	if (!later || !lived_at(later, time))
		freed = nearest_at(table, place, time, FREED_BY_THEN, NULL, NULL);
	answer->match = (struct match){ freed ?: later };
	if (!freed || !later || time_from_life(later, time) > CLOCK_SKEW)
		return;
	answer->doubt = "no code was here at that time";
	answer->is_likely = time_from_life(freed, time) > CLOCK_SKEW;
	answer->match.region = answer->is_likely ? later : freed;
	answer->rival = answer->is_likely ? freed : later;
}

/* Is @time later than this boot's uptime?  Allow 1% and a minute for differences between clocks. */
static bool is_yet_to_come(uint64_t time)
{
	const uint64_t now = kernel_boot_time() / NSEC_PER_SEC;

	return time / NSEC_PER_SEC > now + now / 100 + 60;
}

/*
 * Check that @table covers the time of --at.  @region is the region found for that time, or NULL.
 * Returns a note that says why the answer can't be trusted, or NULL if it can.
 */
static const char *doubt_about_option(const struct table *table, const struct region *region)
{
	if (options.time < table->complete_from && (!region || !region->born))
		return "the history doesn't reach back to that time";
	if (!table->source.live && table->source.time && options.time > table->source.time &&
	    (!region || !region->died))
		return "that time is after the export";
	return NULL;
}

/* Add a doubt to the finished @answer, unless its region surely existed at the frame's time. */
void check_time(const struct table *table, const struct frame *frame, struct answer *answer)
{
	const struct region *region = answer->match.region;
	const uint64_t time = frame->when.time;

	if (options.has_time && !answer->doubt && (region || !frame->input_line))
		answer->doubt = doubt_about_option(table, region);
	if (!region || !has_time(frame))
		return;
	if (table->source.live && is_yet_to_come(time)) {
		*answer = (struct answer){ .doubt = "that time is yet to come" OTHER_BOOT };
	} else if (!may_have_lived(region, frame)) {
		answer->doubt = "it didn't live at that time";
		answer->is_likely = false;
	} else if (!answer->doubt && time < (region->born ?: table->loaded)) {
		answer->doubt = region->born ? "it was created just after that time" :
					       "the history doesn't reach back to that time";
		answer->is_likely = true;
	}
}
