// SPDX-License-Identifier: BSD-2-Clause
#include "count/self/slice.h"

#include <sys/param.h>

#include "util/clock.h"

static bool has(uint64_t zones, int zone)
{
	return zones >> zone & 1;
}

/* The zones that were short of counters: a group never ran there, or ran less than another. */
static uint64_t crowded_zones(const struct slice *slice, uint64_t visited)
{
	uint64_t crowded = 0;

	vec_for_each(timer, &slice->timers)
		if (!timer->running_ns ||
		    slice->zone_ns[timer->zone] > timer->running_ns + slice->skew_ns)
			crowded |= 1ULL << timer->zone;
	return crowded & visited;
}

/* Time in which no group ran goes to the zones that lacked counters, as their groups ran. */
static void share_out(struct slice *slice, uint64_t visited, uint64_t rest_ns)
{
	uint64_t suspects = crowded_zones(slice, visited) ?: visited;
	double weights[RECIPE_ZONE_LIMIT] = {}, sum = 0;

	for (int zone = 0; zone < RECIPE_ZONE_LIMIT; zone++)
		if (has(suspects, zone))
			sum += weights[zone] = (double)(slice->zone_ns[zone] ?: rest_ns);
	for (int zone = 0; zone < RECIPE_ZONE_LIMIT; zone++)
		slice->zone_ns[zone] += (uint64_t)((double)rest_ns * weights[zone] / sum);
	slice->guessed = true;
}

static uint64_t missed_ns(const struct slice *slice, const struct slice_timer *timer)
{
	uint64_t zone_ns = slice->zone_ns[timer->zone];
	uint64_t short_ns = excess(zone_ns, timer->running_ns);

	if (!timer->running_ns)
		return zone_ns;
	/* One read gives both times for the same instant, so the least loss shows. */
	if (!slice->moved && !timer->in_pieces)
		return excess(timer->enabled_ns, timer->running_ns);
	return short_ns > slice->skew_ns ? short_ns : 0;
}

void slice_solve(struct slice *slice)
{
	uint64_t visited = slice->seen_in;
	uint64_t total_ns = slice->timers.n ? UINT64_MAX : 0, explained_ns = 0;

	vec_for_each(timer, &slice->timers) {
		uint64_t *zone_ns = &slice->zone_ns[timer->zone];

		explained_ns += advance(zone_ns, timer->running_ns);
		/* Before Linux 6.2, a software timer's clock gains on the hardware's. */
		total_ns = MIN(total_ns, timer->enabled_ns);
		visited |= timer->running_ns ? 1ULL << timer->zone : 0;
	}
	slice->moved = __builtin_popcountll(visited) > 1;
	if (visited && !slice->moved)
		advance(&slice->zone_ns[__builtin_ctzll(visited)], total_ns);
	else if (slice->moved && total_ns > explained_ns + slice->skew_ns)
		share_out(slice, visited, total_ns - explained_ns);
	vec_for_each(timer, &slice->timers)
		timer->missed_ns = missed_ns(slice, timer);
}
