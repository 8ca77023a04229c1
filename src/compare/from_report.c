// SPDX-License-Identifier: BSD-2-Clause
#include "compare/from_report.h"

#include <math.h>
#include <sys/utsname.h>

#include "util/clock.h"

#define ELAPSED "elapsed"
#define RESIDENCY "residency"
#define PER_RUN "%s_per_run" /* of a BPF program */

/* These words are in saved files, so they stay as they are whatever the other formats say. */
static const char *const level_names[] = {
	[TOPO_MACHINE] = "machine", [TOPO_NODE] = "node",	[TOPO_SOCKET] = "socket",
	[TOPO_DIE] = "die",	    [TOPO_CLUSTER] = "cluster", [TOPO_CACHE] = "cache",
	[TOPO_CORE] = "core",	    [TOPO_CPU] = "cpu",
};

static void facts_add_list(struct facts *facts, const char *name, const struct strings *list)
{
	scoped_mem char *joined = strings_join(list, "; ");

	facts_add(facts, name, joined);
}

static void describe_machine(struct facts *facts, const struct machine *machine)
{
	scoped_mem char *brand = machine_cpuinfo(machine, "model name"); /* arm64 has none */
	scoped_mem char *online = cpuset_format(machine->online);
	scoped(strings) struct strings cores = { 0 };
	struct utsname uts = { 0 };

	uname(&uts);
	facts_add(facts, "host", uts.nodename);
	facts_add(facts, "kernel", uts.release);
	facts_add(facts, "architecture", uts.machine);
	facts_add(facts, "processor", brand ?: "");
	facts_add(facts, "online_cpus", online);
	vec_for_each(core, &machine->cores) {
		scoped_mem char *cpus = cpuset_format((*core)->cpus);

		strings_addf(&cores, "%s %s", (*core)->name, cpus);
	}
	facts_add_list(facts, FACT_CORE_TYPES, &cores);
}

static void describe_setup(struct facts *facts, const struct plan *plan)
{
	const struct request *request = plan->request;
	scoped(strings) struct strings filters = { 0 };

	vec_for_each(option, &request->events)
		if (option->filter)
			strings_addf(&filters, "%s if %s", option->list, option->filter);
	facts_add(facts, "target", plan->target->saved_name);
	facts_add(facts, "cpus", request->cpus ?: "all");
	facts_add(facts, "cputype", request->cputype ?: "all");
	facts_add(facts, "aggregation",
		  request->selection.per_thread ? "thread" : level_names[request->level]);
	facts_add(facts, "inherit", request->selection.no_inherit ? "no" : "yes");
	facts_add(facts, "scale", request->no_scale ? "no" : "yes");
	facts_add(facts, "modes",
		  request->all_user   ? "user" :
		  request->all_kernel ? "kernel" :
					"all");
	facts_add_list(facts, "filters", &filters);
	facts_add(facts, "attached",
		  !request->selection.tids.n ? (request->selection.pids.n ? "processes" : "no") :
		  request->selection.pids.n  ? "processes and threads" :
					       "threads");
}

static void facts_add_time(struct facts *facts, const char *name, uint64_t ns)
{
	scoped_mem char *text = str_fmt("%.15g ms", (double)ns / NS_PER_MS);

	facts_add(facts, name, ns ? text : FACT_NONE);
}

static void describe_window(struct facts *facts, const struct window *window)
{
	if (window->start_paused)
		facts_add(facts, "delay", "until enabled");
	else
		facts_add_time(facts, "delay", window->delay_ns);
	facts_add_time(facts, "time_limit", window->limit_ns);
	facts_add(facts, "control", window->controlled ? "yes" : FACT_NONE);
}

void sample_describe(struct record *record, const struct plan *plan, const struct window *window)
{
	char text[sizeof("2026-01-05T09:30:00Z")] = "";
	time_t now = time(NULL);
	struct tm utc;

	strftime(text, sizeof(text), "%FT%TZ", gmtime_r(&now, &utc));
	record->time = str_dup(text);
	describe_machine(&record->machine, plan->machine);
	describe_setup(&record->setup, plan);
	describe_window(&record->setup, window);
}

/* One number of one run. */
struct sample {
	enum series_kind kind;
	const char *name, *unit;
	const struct pmu *pmu;
	const struct scope *scope;
	enum series_status status;
	long double value;
	struct trust trust;
	bool unlike;
};

static struct trust trust_of(enum quality quality, double coverage, bool has_gap)
{
	if (quality == QUALITY_EXACT)
		return (struct trust){ 0 };
	return (struct trust){ quality, coverage < 1 ? coverage : 0, has_gap };
}

/* A program's id changes each time that it is loaded; threads have no other name of their own. */
static char *subject_name(const struct subject *subject)
{
	if (!subject)
		return NULL;
	if (subject->target == &target_tasks)
		return str_fmt("%s-%u", subject->name, subject->id);
	return str_dup(subject->name);
}

static void put(struct side *side, const struct sample *sample)
{
	const struct scope *scope = sample->scope;
	scoped_mem char *subject = scope ? subject_name(scope->subject) : NULL;
	struct series_id id = { sample->kind, sample->name, sample->pmu ? sample->pmu->name : NULL,
				subject };
	char place[PLACE_NAME_SIZE];
	struct series *series;

	if (scope && scope->level != TOPO_MACHINE) {
		place_name(scope->level, &scope->place, place);
		id.place = place;
	}
	series = side_put(side, id, sample->unit, sample->status, sample->value);
	series->unlike |= sample->unlike;
	if (!isnan(sample->value))
		trust_lower(&series->trust, sample->trust);
}

static struct sample count_sample(const struct count *count)
{
	static const enum series_status statuses[] = {
		[STATUS_COUNTED] = SERIES_COUNTED,
		[STATUS_NOT_SUPPORTED] = SERIES_NOT_SUPPORTED,
		[STATUS_NOT_COUNTED] = SERIES_NOT_COUNTED,
	};
	/* Only what a file can hold, so that a saved run equals itself. */
	long double value = count->fractional ? (double)count->value : roundl(count->value);

	return (struct sample){
		.kind = SERIES_EVENT,
		.name = count->event->name,
		.unit = count->unit,
		.pmu = count->counter ? count->counter->pmu : NULL,
		.scope = count->scope,
		.status = statuses[count->status],
		.value = count->has_value ? value : NAN,
		.trust = trust_of(count->counter ? count->quality : count->quality_of_rest,
				  count->coverage, count->has_gap),
	};
}

static bool never_ran_on(const struct report *report, const struct pmu *pmu)
{
	bool known = false;

	vec_for_each(residency, &report->residency) {
		if (residency->pmu != pmu)
			continue;
		if (residency->ns)
			return false;
		known = true;
	}
	return known;
}

/* By event: a PMU gave no value, though the target may have run there. The caller frees it. */
static bool *find_gaps(const struct report *report)
{
	scoped(indexes) struct indexes unused = { 0 };
	const struct machine *machine = report->plan->machine;
	bool *gaps = mem_new(report->plan->events.n, bool);

	vec_for_each(core, &machine->cores)
		if (never_ran_on(report, *core))
			vec_push(&unused, *core - machine->pmus.at);
	vec_for_each(count, &report->counters) {
		const struct pmu *pmu = count->counter->pmu;

		if (!count->has_value &&
		    (!pmu || indexes_find(&unused, pmu - machine->pmus.at) == NO_INDEX))
			gaps[count->id] = true;
	}
	return gaps;
}

static bool are_unlike(const struct report *report, const struct count *a, const struct count *b)
{
	struct encoding encodings[] = { *a->counter->encoding, *b->counter->encoding };
	struct event both = { .encodings = { .at = encodings, .n = ARRAY_SIZE(encodings) } };

	return a->enabled_ns && b->enabled_ns && a->id != b->id &&
	       a->counter->pmu != b->counter->pmu && b->event->names_pmu &&
	       str_equal(a->event->name, b->event->name) &&
	       !event_is_alike(&both, report->plan->machine);
}

/* As in big/r2c2/,little/r2c2/. Whoever gives two codes one name says that they add up. */
static bool has_unlike_namesake(const struct report *report, const struct count *count)
{
	const struct count *other = count, *end = report->counters.at + report->counters.n;

	if (!count->event->names_pmu || count->event->renamed)
		return false;
	while (other > report->counters.at && other[-1].scope == count->scope)
		other--;
	for (; other < end && other->scope == count->scope; other++)
		if (are_unlike(report, count, other))
			return true;
	return false;
}

static void note_unlike(struct side *side, const struct count *count)
{
	scoped_mem char *text =
		str_fmt("the total of %s adds up unlike events", count->event->name);
	struct kept_notice *notice = side_add_notice(side, notice_name(NOTICE_UNLIKE_EVENTS),
						     notice_effect(NOTICE_UNLIKE_EVENTS), text);

	if (notice)
		kept_notice_touch(notice, count->event->name, NULL);
}

static void sample_events(struct side *side, const struct report *report)
{
	scoped_mem bool *gaps = find_gaps(report);

	vec_for_each(total, &report->totals) {
		struct sample sample = count_sample(total);

		/* Part of a sum would rise and fall with the core types that the target used. */
		if (total->has_value && total->lacks_part && gaps[total->id]) {
			sample.status = SERIES_INCOMPLETE;
			sample.value = NAN;
		}
		put(side, &sample);
	}
	vec_for_each(count, &report->counters) {
		struct sample sample = count_sample(count);

		sample.unlike = has_unlike_namesake(report, count);
		if (sample.unlike)
			note_unlike(side, count);
		if (sample.pmu)
			put(side, &sample);
	}
}

/* A rate only repeats its event, with the clock's noise added. */
static bool is_compared(const struct formula *formula)
{
	return formula->style != STYLE_RATE;
}

/* Whether one PMU's metric is the whole target's, so that it can face that of another PMU. */
static bool stands_for_total(const struct plan *plan, const char *name, const struct pmu *pmu,
			     bool pinned_there)
{
	if (!pmu || pmu->kind == PMU_UNCORE ||
	    (pmu->kind == PMU_CORE && machine_is_hybrid(plan->machine) && !pinned_there))
		return false;
	vec_for_each(bound, &plan->metrics)
		if (!bound->pmu && str_equal(bound->formula->name, name))
			return false;
	return true;
}

static void sample_metrics(struct side *side, const struct report *report)
{
	vec_for_each(metric, &report->metrics) {
		scoped_mem char *per_run =
			metric->bound ? NULL : str_fmt(PER_RUN, metric->of->name);
		struct sample sample = {
			.kind = SERIES_METRIC,
			.name = per_run ?: metric->formula->name,
			.unit = metric->formula->unit,
			.pmu = metric->pmu,
			.scope = metric->scope,
			.status = isnan(metric->value) ? SERIES_NOT_COUNTED : SERIES_COUNTED,
			.value = metric->value,
			.trust = trust_of(metric->quality, metric->coverage, metric->has_gap),
		};

		if (!is_compared(metric->formula))
			continue;
		put(side, &sample);
		if (stands_for_total(report->plan, sample.name, metric->pmu,
				     metric->pmu && str_equal(metric->pmu->name, side->pin))) {
			sample.pmu = NULL;
			put(side, &sample);
		}
	}
}

static void sample_elapsed(struct side *side, const struct report *report)
{
	struct sample sample = { SERIES_TIME, ELAPSED, "seconds", .status = SERIES_COUNTED,
				 .value = (double)report->elapsed_ns / NS_PER_S };

	/* It needs no counter, but it is not the time on the core type that the side names. */
	if (notices_find(&report->notices, NOTICE_WRONG_CORE_TYPE))
		sample.trust.quality = QUALITY_INCOMPLETE;
	put(side, &sample);
}

static void sample_notice(struct side *side, const struct report *report,
			  const struct notice *notice)
{
	struct kept_notice *kept = side_add_notice(side, notice_name(notice->code),
						   notice_effect(notice->code), notice->text);
	struct counter_list touched;

	if (!kept)
		return;
	touched = report_touched(report, notice);
	vec_for_each(counter, &touched)
		kept_notice_touch(kept, (*counter)->event->name,
				  (*counter)->pmu ? (*counter)->pmu->name : NULL);
	vec_deinit(&touched);
	vec_for_each(key, &notice->subjects)
		vec_push(&kept->subjects, str_printable(**key ? *key : "/"));
}

void sample_run(struct side *side, const struct report *report)
{
	sample_elapsed(side, report);
	sample_events(side, report);
	sample_metrics(side, report);
	vec_for_each(residency, &report->residency)
		put(side, &(struct sample){ SERIES_RESIDENCY,
					    RESIDENCY,
					    "%",
					    residency->pmu,
					    residency->scope,
					    SERIES_COUNTED,
					    100 * residency->share,
					    { residency->quality } });
	vec_for_each(notice, &report->notices)
		sample_notice(side, report, notice);
	side_end_run(side);
}

static void add_name(struct side *names, enum series_kind kind, const char *name,
		     const struct pmu *pmu)
{
	side_series(names, &(struct series_id){ kind, name, pmu ? pmu->name : NULL }, "");
}

static void add_metric_name(struct side *names, const struct plan *plan, const char *name,
			    const struct pmu *pmu, bool pinned)
{
	add_name(names, SERIES_METRIC, name, pmu);
	if (stands_for_total(plan, name, pmu, pinned))
		add_name(names, SERIES_METRIC, name, NULL);
}

void sample_names(struct side *names, const struct plan *plan, bool pinned)
{
	add_name(names, SERIES_TIME, ELAPSED, NULL);
	vec_for_each(counter, &plan->counters) {
		if (counter->clock)
			add_name(names, SERIES_RESIDENCY, RESIDENCY, counter->pmu);
		if (counter->hidden)
			continue;
		add_name(names, SERIES_EVENT, counter->event->name, NULL);
		add_name(names, SERIES_EVENT, counter->event->name, counter->pmu);
		if (counter->target->has_runs) {
			scoped_mem char *name = str_fmt(PER_RUN, counter->event->name);

			add_metric_name(names, plan, name, counter->pmu, pinned);
		}
	}
	vec_for_each(bound, &plan->metrics)
		if (is_compared(bound->formula))
			add_metric_name(names, plan, bound->formula->name, bound->pmu, pinned);
}
