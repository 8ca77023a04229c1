// SPDX-License-Identifier: BSD-2-Clause
#include "plan/notice.h"

#include <string.h>

/* clang-format off */
static const struct {
	const char *name;
	enum quality effect;
	/* It spoils no value, and yet the readers of -x and -j have always been told. */
	bool always_said;
} codes[NR_NOTICE_CODES] = {
	[NOTICE_OPTION]			= { "option",		  QUALITY_EXACT, true },
	[NOTICE_UNTRIED]		= { "untried",		  QUALITY_EXACT, true },
	[NOTICE_NO_PMU]			= { "no-pmu",		  QUALITY_EXACT },
	[NOTICE_NO_ROW]			= { "no-row",		  QUALITY_INCOMPLETE },
	[NOTICE_NO_VENDOR_DATA]		= { "no-vendor-data",	  QUALITY_EXACT },
	[NOTICE_BPF_FALLBACK]		= { "bpf-fallback",	  QUALITY_EXACT, true },
	[NOTICE_GROUP_SPLIT]		= { "group-split",	  QUALITY_EXACT, true },
	[NOTICE_METRIC_SPLIT]		= { "metric-split",	  QUALITY_ESTIMATED, true },
	[NOTICE_UNLIKE_EVENTS]		= { "unlike-events",	  QUALITY_INCOMPLETE },
	[NOTICE_USER_MODE_ONLY]		= { "user-mode-only",	  QUALITY_INCOMPLETE },
	[NOTICE_GUESTS_EXCLUDED]	= { "guests-excluded",	  QUALITY_EXACT },
	[NOTICE_CPU_OFFLINE]		= { "cpu-offline",	  QUALITY_EXACT, true },
	[NOTICE_CPU_ONLINE]		= { "cpu-online",	  QUALITY_INCOMPLETE },
	[NOTICE_CORE_TYPE_MISSED]	= { "core-type-missed",	  QUALITY_INCOMPLETE },
	[NOTICE_TYPES_UNDIVIDED]	= { "types-undivided",	  QUALITY_EXACT },
	[NOTICE_NO_FREE_COUNTER]	= { "no-free-counter",	  QUALITY_INCOMPLETE },
	[NOTICE_PINNED_LOST]		= { "pinned-lost",	  QUALITY_ESTIMATED, true },
	[NOTICE_COUNTER_LOST]		= { "counter-lost",	  QUALITY_INCOMPLETE },
	[NOTICE_TIME_MISMATCH]		= { "time-mismatch",	  QUALITY_INCOMPLETE },
	[NOTICE_NO_CLOCK]		= { "no-clock",		  QUALITY_ESTIMATED },
	[NOTICE_SENSOR_FAILED]		= { "sensor-failed",	  QUALITY_INCOMPLETE },
	[NOTICE_DETACHED]		= { "detached",		  QUALITY_INCOMPLETE },
	[NOTICE_THREADS_MISSED]		= { "threads-missed",	  QUALITY_INCOMPLETE },
	[NOTICE_THREADS_REFUSED]	= { "threads-refused",	  QUALITY_INCOMPLETE },
	[NOTICE_SHARED_ROW]		= { "shared-row",	  QUALITY_INCOMPLETE },
	[NOTICE_TASK_GONE]		= { "task-gone",	  QUALITY_INCOMPLETE },
	[NOTICE_CHILD_TIME]		= { "child-time",	  QUALITY_INCOMPLETE },
	[NOTICE_CHILD_TIME_PENDING]	= { "child-time-pending", QUALITY_INCOMPLETE },
	[NOTICE_CHILD_TIME_ARRIVED]	= { "child-time-arrived", QUALITY_INCOMPLETE },
	[NOTICE_RSS_PENDING]		= { "rss-pending",	  QUALITY_INCOMPLETE },
	[NOTICE_RSS_FLOOR]		= { "rss-floor",	  QUALITY_ESTIMATED },
	[NOTICE_WRONG_CORE_TYPE]	= { "wrong-core-type",	  QUALITY_INCOMPLETE },
	[NOTICE_CGROUP_ABSENT]		= { "cgroup-absent",	  QUALITY_EXACT, true },
	[NOTICE_CGROUP_UNREADABLE]	= { "cgroup-unreadable",  QUALITY_INCOMPLETE },
	[NOTICE_CGROUP_UNWATCHED]	= { "cgroup-unwatched",	  QUALITY_EXACT },
	[NOTICE_CGROUP_LATE]		= { "cgroup-late",	  QUALITY_INCOMPLETE },
	[NOTICE_CGROUP_MOVED]		= { "cgroup-moved",	  QUALITY_INCOMPLETE },
	[NOTICE_CGROUP_SHED]		= { "cgroup-shed",	  QUALITY_INCOMPLETE },
	[NOTICE_CGROUPS_FOLDED]		= { "cgroups-folded",	  QUALITY_INCOMPLETE },
	[NOTICE_BPF_MAP_FULL]		= { "bpf-map-full",	  QUALITY_INCOMPLETE },
	[NOTICE_BPF_NO_MEMORY]		= { "bpf-no-memory",	  QUALITY_INCOMPLETE },
	[NOTICE_BPF_MISSED]		= { "bpf-missed",	  QUALITY_INCOMPLETE },
	[NOTICE_BPF_NAMES_LOST]		= { "bpf-names-lost",	  QUALITY_INCOMPLETE },
	[NOTICE_HOTPLUG_GAP]		= { "hotplug-gap",	  QUALITY_INCOMPLETE },
	[NOTICE_PID_NAMESPACE]		= { "pid-namespace",	  QUALITY_INCOMPLETE },
	[NOTICE_WAITS_LOST]		= { "waits-lost",	  QUALITY_EXACT, true },
	[NOTICE_PROGRAM_RELOADED]	= { "program-reloaded",	  QUALITY_INCOMPLETE },
	[NOTICE_CALL_UNWOUND]		= { "call-unwound",	  QUALITY_INCOMPLETE },
	[NOTICE_CALL_UNFINISHED]	= { "call-unfinished",	  QUALITY_INCOMPLETE },
	[NOTICE_CALL_MOVED]		= { "call-moved",	  QUALITY_EXACT },
	[NOTICE_FUNCTION_INLINED]	= { "function-inlined",	  QUALITY_INCOMPLETE },
	[NOTICE_PROBE_OVERHEAD]		= { "probe-overhead",	  QUALITY_INCOMPLETE },
	[NOTICE_NO_REGIONS]		= { "no-regions",	  QUALITY_INCOMPLETE },
	[NOTICE_REGION_UNMATCHED]	= { "region-unmatched",	  QUALITY_INCOMPLETE },
	[NOTICE_REGIONS_LOST]		= { "regions-lost",	  QUALITY_INCOMPLETE },
	[NOTICE_OUT_OF_RANGE]		= { "out-of-range",	  QUALITY_INCOMPLETE },
	[NOTICE_TOPDOWN_SUM]		= { "topdown-sum",	  QUALITY_INCOMPLETE },
	[NOTICE_NEVER_ENABLED]		= { "never-enabled",	  QUALITY_INCOMPLETE },
	[NOTICE_STOPPED_EARLY]		= { "stopped-early",	  QUALITY_EXACT, true },
	[NOTICE_CUT_SHORT]		= { "cut-short",	  QUALITY_INCOMPLETE },
	[NOTICE_COMMAND_FAILED]		= { "command-failed",	  QUALITY_EXACT, true },
};
/* clang-format on */

const char *quality_name(enum quality quality)
{
	static const char *const names[] = {
		[QUALITY_EXACT] = "exact",
		[QUALITY_ESTIMATED] = "estimated",
		[QUALITY_INCOMPLETE] = "incomplete",
	};

	return names[quality];
}

const char *notice_name(enum notice_code code)
{
	return codes[code].name;
}

enum quality notice_effect(enum notice_code code)
{
	return codes[code].effect;
}

bool notice_interrupts_rows(enum notice_code code)
{
	return codes[code].effect == QUALITY_INCOMPLETE || codes[code].always_said;
}

static struct notice *find_or_add(struct notices *notices, enum notice_code code, const char *text)
{
	vec_for_each(notice, notices)
		if (notice->code == code && str_equal(notice->text, text))
			return notice;
	vec_push(notices, (struct notice){ code, str_dup(text), .cpu = ANY_CPU });
	return &notices->at[notices->n - 1];
}

struct notice *notices_add(struct notices *notices, enum notice_code code, const char *fmt, ...)
{
	scoped_mem char *text = STR_FMT_ARGS(fmt);

	return find_or_add(notices, code, text);
}

struct notice *notices_add_like(struct notices *notices, const struct notice *notice)
{
	struct notice *copy = find_or_add(notices, notice->code, notice->text);

	copy->cpu = notice->cpu;
	notice_touch_all(copy, &notice->counters);
	return copy;
}

void notices_add_all(struct notices *notices, const struct notices *more)
{
	vec_for_each(notice, more) {
		struct notice *copy = notices_add_like(notices, notice);

		vec_for_each(subject, &notice->subjects)
			notice_add_subject(copy, *subject);
	}
}

const struct notice *notices_find(const struct notices *notices, enum notice_code code)
{
	vec_for_each(notice, notices)
		if (notice->code == code)
			return notice;
	return NULL;
}

static void notice_deinit(struct notice *notice)
{
	free(notice->text);
	vec_deinit(&notice->counters);
	strings_deinit(&notice->subjects);
}

void notices_remove(struct notices *notices, const struct notice *notice)
{
	size_t index = notice - notices->at;

	notice_deinit(&notices->at[index]);
	memmove(&notices->at[index], notice + 1, (--notices->n - index) * sizeof(*notice));
}

void notices_deinit(struct notices *notices)
{
	vec_for_each(notice, notices)
		notice_deinit(notice);
	vec_deinit(notices);
}

void notice_touch(struct notice *notice, size_t counter)
{
	if (!notice_touches(notice, counter))
		vec_push(&notice->counters, counter);
}

void notice_touch_all(struct notice *notice, const struct indexes *counters)
{
	vec_for_each(counter, counters)
		notice_touch(notice, *counter);
}

bool notice_touches(const struct notice *notice, size_t counter)
{
	return indexes_find(&notice->counters, counter) != NO_INDEX;
}

/* Sources name one subject at a time, so only the last can be a repeat. */
void notice_add_subject(struct notice *notice, const char *key)
{
	struct strings *subjects = &notice->subjects;

	if (!subjects->n || !str_equal(subjects->at[subjects->n - 1], key))
		vec_push(subjects, str_dup(key));
}
