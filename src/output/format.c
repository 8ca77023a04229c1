// SPDX-License-Identifier: BSD-2-Clause
#include "output/format.h"

/* Move @slice past what it holds, and over the entries of @all that are in scope @which. */
#define NEXT_SLICE(slice, all, which)                                         \
	do {                                                                  \
		size_t first_ = (slice).at ? (slice).at - (all).at : 0, end_; \
                                                                              \
		end_ = first_ += (slice).n;                                   \
		while (end_ < (all).n && (all).at[end_].scope == (which))     \
			end_++;                                               \
		(slice).at = (all).at ? (all).at + first_ : NULL;             \
		(slice).n = end_ - first_;                                    \
	} while (0)

bool section_next(const struct report *report, struct section *section)
{
	size_t next = section->scope ? section->scope - report->scopes.at + 1 : 0;

	if (next == report->scopes.n)
		return false;
	section->scope = &report->scopes.at[next];
	NEXT_SLICE(section->counters, report->counters, section->scope);
	NEXT_SLICE(section->totals, report->totals, section->scope);
	NEXT_SLICE(section->metrics, report->metrics, section->scope);
	NEXT_SLICE(section->residency, report->residency, section->scope);
	return true;
}

static bool is_on_core(const struct count *count)
{
	return count->counter->pmu && count->counter->pmu->kind == PMU_CORE;
}

static bool knows_runs(const struct count *count)
{
	return count->counter->target->has_runs && count->status != STATUS_NOT_SUPPORTED;
}

bool tells_runs(const struct section *section, const struct count *count)
{
	if (!knows_runs(count))
		return false;
	vec_for_each(other, &section->counters) {
		/* A software event sees the runs of every core type, and would double them. */
		bool same_runs = other->counter->pmu == count->counter->pmu || !is_on_core(count);

		if (knows_runs(other) && same_runs &&
		    (is_on_core(other) == is_on_core(count) ? other < count : is_on_core(other)))
			return false;
	}
	return true;
}

const char *report_kind_name(enum report_kind kind)
{
	static const char *const names[] = {
		[REPORT_TOTAL] = "total",
		[REPORT_INTERVAL] = "interval",
		[REPORT_SUMMARY] = "summary",
	};

	return names[kind];
}

const char *level_name(enum topo_level level)
{
	static const char *const names[] = {
		[TOPO_NODE] = "node",	    [TOPO_SOCKET] = "socket", [TOPO_DIE] = "die",
		[TOPO_CLUSTER] = "cluster", [TOPO_CACHE] = "cache",   [TOPO_CORE] = "core",
		[TOPO_CPU] = "cpu",
	};

	return names[level];
}

const char *wait_kind_name(enum off_cpu_event kind)
{
	static const char *const names[] = {
		[OFF_CPU_ALL] = "any",
		[OFF_CPU_SLEEP] = "sleep",
		[OFF_CPU_BLOCKED] = "blocked",
		[OFF_CPU_RUNQUEUE] = "runqueue",
	};

	return names[kind];
}

const char *subject_name(const struct subject *subject)
{
	return subject->target == &target_cgroups && !*subject->name ? "/" : subject->name;
}

const struct counter *metric_owner(const struct plan *plan, const struct metric_value *metric)
{
	if (metric->requested || metric->host == NO_INDEX || plan->counters.at[metric->host].hidden)
		return NULL;
	return &plan->counters.at[metric->host];
}

void put_value(const struct output_ctx *ctx, const struct count *count)
{
	if (count->fractional || is_repeated(ctx->report))
		put_real(ctx->out, count->value);
	else
		put_fixed(ctx->out, count->value, 0);
}
