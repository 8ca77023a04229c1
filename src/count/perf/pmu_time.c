// SPDX-License-Identifier: BSD-2-Clause
#include "count/perf/pmu_time.h"

#include <sys/param.h>

#include "util/clock.h"

/* Split contexts drift apart a little at each switch, and not alike on every PMU. */
#define DRIFT_PERCENT 1
#define DISAGREEMENT_PERCENT 5
/* A virtual CPU can be stopped between the two contexts, and on another PMU for the other one. */
#define SPLIT_STALL_NS (50 * NS_PER_MS)

static uint64_t longest_sum_ns(const struct pmu_times *times)
{
	uint64_t sum = 0;

	vec_for_each(pmu, times)
		sum += pmu->longest_ns;
	return sum;
}

static bool knows_hardware_total(const struct pmu_times *times)
{
	return !times->split || times->hardware_ns;
}

/* The task's time by the clock that its hardware events run on. */
static uint64_t hardware_total_ns(const struct pmu_times *times)
{
	return times->split && times->hardware_ns ? times->hardware_ns : times->task_ns;
}

uint64_t pmu_times_unexplained_ns(const struct pmu_times *times)
{
	uint64_t rest_ns = excess(hardware_total_ns(times), longest_sum_ns(times));

	if (!knows_hardware_total(times) && rest_ns <= times->task_ns * DRIFT_PERCENT / 100)
		return 0;
	return rest_ns;
}

void pmu_times_guess(struct pmu_times *times)
{
	uint64_t sum_ns = longest_sum_ns(times), rest_ns = pmu_times_unexplained_ns(times);

	times->guessed = true;
	vec_for_each(pmu, times) {
		double share =
			sum_ns ? (double)pmu->longest_ns / (double)sum_ns : 1 / (double)times->n;

		pmu->clock_ns = pmu->longest_ns + (uint64_t)(share * (double)rest_ns);
	}
}

static uint64_t drift_ns(const struct pmu_times *times)
{
	return excess(times->task_ns, hardware_total_ns(times)) +
	       excess(hardware_total_ns(times), times->task_ns);
}

/* Whether drift alone can explain that a group ran for less than its PMU's time. */
static bool seems_whole(const struct pmu_times *times, const struct pmu_time *pmu,
			uint64_t running_ns)
{
	uint64_t allowed_ns = drift_ns(times) + pmu->clock_ns * DRIFT_PERCENT / 100;

	return pmu->clock_ns <= running_ns + (running_ns && !times->guessed ? allowed_ns : 0);
}

uint64_t pmu_times_missed_ns(const struct pmu_times *times, size_t pmu, uint64_t running_ns)
{
	const struct pmu_time *own = &times->at[pmu];
	uint64_t short_ns = excess(own->clock_ns, running_ns), explained_ns = running_ns;
	bool others_whole = true;

	if (!times->split && !times->guessed)
		return short_ns;
	/* What the other PMUs' groups leave of the task's time is the most that this one missed. */
	vec_for_each(other, times) {
		if (other == own)
			continue;
		explained_ns += other->longest_ns;
		others_whole &= seems_whole(times, other, other->longest_ns);
	}
	if ((!others_whole || !knows_hardware_total(times)) && seems_whole(times, own, running_ns))
		return 0;
	return MIN(short_ns, excess(hardware_total_ns(times), explained_ns));
}

uint64_t pmu_times_spent_ns(const struct pmu_times *times, size_t pmu)
{
	return times->at[pmu].longest_ns +
	       pmu_times_missed_ns(times, pmu, times->at[pmu].longest_ns);
}

bool pmu_times_agree(const struct pmu_times *times, uint64_t slack_ns)
{
	uint64_t sum_ns = 0;

	slack_ns += times->task_ns * DISAGREEMENT_PERCENT / 100;
	vec_for_each(pmu, times) {
		uint64_t apart_ns = times->split ? drift_ns(times) + SPLIT_STALL_NS : 0;

		if (knows_hardware_total(times) &&
		    pmu->longest_ns > pmu->clock_ns + slack_ns + apart_ns)
			return false;
		sum_ns += pmu->clock_ns;
	}
	return sum_ns <= times->task_ns + slack_ns;
}
