// SPDX-License-Identifier: BSD-2-Clause
#include "count/self/from_plan.h"

#include <errno.h>

#include "count/event_open.h"
#include "count/refusal.h"
#include "util/clock.h"

/* The counter of an event that is there only to time a zone. */
#define NO_COUNTER UINT32_MAX

static const struct cpuset *cpus_of_zone(const struct plan *plan, size_t zone)
{
	return plan->machine->types.at[zone]->cpus;
}

static bool counts_in(const struct plan *plan, const struct counter *counter, size_t zone)
{
	scoped(cpuset) struct cpuset *both = cpuset_and(counter->cpus, cpus_of_zone(plan, zone));

	return cpuset_count(both);
}

static bool follows_the_thread(const struct counter *counter)
{
	return counter_uses(counter, METHOD_PERF, &target_tasks) ||
	       counter_uses(counter, METHOD_PERF, &target_regions);
}

static bool is_ours(const struct counter *counter)
{
	return follows_the_thread(counter) && counter->role != ROLE_RESIDENCY;
}

/* Whether an event that follows a thread to any CPU would also count outside the zone. */
static bool strays(const struct plan *plan, const struct pmu *pmu)
{
	return pmu_is_core(pmu) ? machine_shares_pmu(plan->machine, pmu) :
				  plan->machine->types.n > 1;
}

/* Arm's driver lets a thread read only the counters that asked for it. */
static void ask_for_user_access(const struct plan *plan, const struct pmu *pmu,
				struct perf_event_attr *attr)
{
	scoped_mem char *field = machine_pmu_file(plan->machine, pmu, "format/rdpmc");

	/* With bit 0, which asks for 64 bits, most PMUs would refuse the event. */
	if (str_equal(field, "config1:1") && !(attr->config1 & 1))
		attr->config1 |= 2;
}

static struct error *add_event(struct recipe *recipe, const struct perf_event_attr *attr,
			       uint32_t counter, const char *filter)
{
	size_t filter_size = filter ? strlen(filter) + 1 : 0;

	if (recipe->nr_events == RECIPE_EVENT_LIMIT)
		return error_new(E2BIG, "count fewer events",
				 "a thread can count itself with at most %d counters",
				 RECIPE_EVENT_LIMIT);
	if (filter_size > RECIPE_TEXT_LIMIT - recipe->text_size)
		return error_new(E2BIG, NULL, "the filters are longer than %d bytes together",
				 RECIPE_TEXT_LIMIT);

	struct recipe_event *event = &recipe->events[recipe->nr_events++];

	event->attr = *attr;
	event->counter = counter;
	event->filter = filter ? recipe->text_size : 0;
	if (filter)
		memcpy(recipe->text + event->filter, filter, filter_size);
	recipe->text_size += filter_size;
	return NULL;
}

/* Make a group of the events from @group's first to the last that was added. */
static void end_group(struct recipe *recipe, struct recipe_group group)
{
	group.nr_events = recipe->nr_events - group.first_event;
	group.missed_ns = group.is_timer ? recipe->tally_size++ : 0;
	group.counts = recipe->tally_size;
	recipe->tally_size += group.nr_events;
	recipe->groups[recipe->nr_groups++] = group;
}

static struct error *add_group(struct recipe *recipe, const struct plan *plan,
			       const struct group *group, uint8_t zone, bool is_timer)
{
	const struct counter *leader = group_leader(plan, group);
	struct recipe_group added = { .first_event = recipe->nr_events,
				      .zone = zone,
				      .per_cpu = zone != NO_ZONE && strays(plan, leader->pmu),
				      .is_timer = is_timer,
				      .may_map = true };

	vec_for_each(index, &group->members) {
		const struct counter *counter = &plan->counters.at[*index];
		struct perf_event_attr attr = counter->attr;

		/* A top-down register holds fractions, which only the kernel turns into counts. */
		added.may_map &=
			pmu_is_core(counter->pmu) && counter->encoding->slots == SLOTS_UNRELATED;
		if (pmu_is_core(counter->pmu))
			ask_for_user_access(plan, counter->pmu, &attr);
		TRY(add_event(recipe, &attr, counter->role == ROLE_RESIDENCY ? NO_COUNTER : *index,
			      counter->filter));
	}
	end_group(recipe, added);
	return NULL;
}

static bool has_hardware(const struct plan *plan)
{
	vec_for_each(counter, &plan->counters)
		if (is_ours(counter) && pmu_is_core(counter->pmu))
			return true;
	return false;
}

/*
 * Before Linux 6.2, hardware and software events run on clocks that drift apart. So only one kind
 * are timers.
 */
static struct error *add_groups(struct recipe *recipe, const struct plan *plan)
{
	bool hardware_times = has_hardware(plan);

	vec_for_each(group, &plan->groups) {
		const struct counter *leader = group_leader(plan, group);
		bool is_hardware = pmu_is_core(leader->pmu);

		if (!is_ours(leader))
			continue;
		if (!is_hardware && recipe->nr_zones > 1 && !plan_divides(plan, leader->pmu)) {
			TRY(add_group(recipe, plan, group, NO_ZONE, false));
			continue;
		}
		for (size_t zone = 0; zone < recipe->nr_zones; zone++)
			if (counts_in(plan, leader, zone))
				TRY(add_group(recipe, plan, group, zone,
					      is_hardware || !hardware_times));
	}
	return NULL;
}

/* Without a timer of its own, a zone's time would pass for multiplexing in the others. */
static struct error *ensure_timer(struct recipe *recipe, const struct plan *plan, size_t zone)
{
	struct recipe_group added = { .first_event = recipe->nr_events,
				      .zone = zone,
				      .per_cpu = recipe->nr_zones > 1,
				      .is_timer = true };

	for (size_t i = 0; i < recipe->nr_groups; i++)
		if (recipe->groups[i].zone == zone && recipe->groups[i].is_timer)
			return NULL;
	vec_for_each(counter, &plan->counters)
		if (counter->role == ROLE_RESIDENCY && pmu_is_core(counter->pmu) &&
		    counter->group != NO_INDEX && counts_in(plan, counter, zone))
			return add_group(recipe, plan, &plan->groups.at[counter->group], zone,
					 true);
	TRY(add_event(recipe, &DUMMY_ATTR(), NO_COUNTER, NULL));
	end_group(recipe, added);
	return NULL;
}

/* With one core type, any CPU that comes online later is taken to be of it too. */
static void map_cpus(struct recipe *recipe, const struct machine *machine)
{
	recipe->nr_cpus = cpuset_last(machine->possible).nr + 1;
	for (struct cpu cpu = { 0 }; cpu.nr < (int)recipe->nr_cpus; cpu.nr++) {
		const struct core_type *type = machine_type_of(machine, cpu);

		recipe->zone_of_cpu[cpu.nr] = type ? type->id : recipe->nr_zones == 1 ? 0 : NO_ZONE;
	}
}

struct error *recipe_new(const struct plan *plan, struct recipe **ret)
{
	scoped_mem struct recipe *recipe = mem_new(1, struct recipe);

	if (plan->machine->types.n > RECIPE_ZONE_LIMIT)
		return error_new(E2BIG, NULL, "a thread can count itself on at most %d core types",
				 RECIPE_ZONE_LIMIT);
	recipe->nr_zones = plan->machine->types.n;
	recipe->tally_size = TALLY_ZONE_NS + recipe->nr_zones;
	recipe->text_size = 1;
	map_cpus(recipe, plan->machine);
	TRY(add_groups(recipe, plan));
	for (size_t zone = 0; zone < recipe->nr_zones; zone++)
		if (cpuset_count(cpus_of_zone(plan, zone)))
			TRY(ensure_timer(recipe, plan, zone));
	recipe->tally_size += -recipe->tally_size % TALLY_STRIDE;
	*ret = take_ptr(&recipe);
	return NULL;
}

/* One zone's number among @by_zone, or their sum for NO_ZONE. */
static uint64_t in_zone(const struct recipe *recipe, const uint64_t *by_zone, uint8_t zone)
{
	uint64_t sum = 0;

	for (size_t each = 0; by_zone && each < recipe->nr_zones; each++)
		sum += zone == NO_ZONE || zone == each ? by_zone[each] : 0;
	return sum;
}

/* A reading with no count and no counter yet, and with all the time and calls of a zone. */
static struct reading zone_reading(const struct recipe *recipe, const struct plan *plan,
				   const uint64_t *span, const uint64_t *calls, uint8_t zone)
{
	uint64_t ns = in_zone(recipe, span + TALLY_ZONE_NS, zone);
	uint64_t runs = in_zone(recipe, calls, zone);

	return (struct reading){ .cpu = zone == NO_ZONE ? ANY_CPU :
							  cpuset_first(cpus_of_zone(plan, zone)),
				 .enabled_ns = ns,
				 .running_ns = ns,
				 .runs = runs,
				 .counted_runs = runs };
}

static void add_reading(struct readings *readings, struct reading reading, size_t counter,
			size_t subject)
{
	reading.counter = counter;
	reading.subject = subject;
	if (reading.raw || reading.enabled_ns || reading.runs)
		vec_push(&readings->values, reading);
}

static void mark(const struct plan *plan, size_t subject, struct readings *readings,
		 enum notice_code code, const char *text)
{
	struct notice *notice = notices_add(&readings->notices, code, "%s", text);

	vec_for_each(counter, &plan->counters)
		if (follows_the_thread(counter) &&
		    (code != NOTICE_NO_CLOCK || pmu_is_core(counter->pmu)))
			notice_touch(notice, counter - plan->counters.at);
	if (subject != NO_INDEX)
		notice_name_subject(notice, &readings->subjects.at[subject]);
}

void recipe_deliver(const struct recipe *recipe, const struct plan *plan, const uint64_t *span,
		    const uint64_t *calls, size_t subject, struct readings *readings)
{
	for (const struct recipe_group *group = recipe->groups;
	     group < recipe->groups + recipe->nr_groups; group++)
		for (size_t i = 0; i < group->nr_events; i++) {
			uint32_t counter = recipe->events[group->first_event + i].counter;
			struct reading reading =
				zone_reading(recipe, plan, span, calls, group->zone);

			if (counter == NO_COUNTER)
				continue;
			reading.raw = span[group->counts + i];
			if (group->is_timer && counter_multiplexes(&plan->counters.at[counter]))
				reading.running_ns =
					excess(reading.enabled_ns, span[group->missed_ns]);
			add_reading(readings, reading, counter, subject);
		}
	vec_for_each(counter, &plan->counters)
		for (size_t zone = 0; counter->role == ROLE_RESIDENCY && zone < recipe->nr_zones;
		     zone++)
			if (counts_in(plan, counter, zone))
				add_reading(readings, zone_reading(recipe, plan, span, calls, zone),
					    counter - plan->counters.at, subject);
	if (calls && span[TALLY_MOVES])
		mark(plan, subject, readings, NOTICE_CALL_MOVED,
		     "calls moved between core types: each belongs where it began, and its counts where they happened, so figures for one call are estimates");
	if (span[TALLY_GUESSES])
		mark(plan, subject, readings, NOTICE_NO_CLOCK,
		     "a thread changed core type while its events lacked counters, so its time on each is estimated; pin it, or count fewer events");
	if (span[TALLY_FAILURES])
		mark(plan, subject, readings, NOTICE_COUNTER_LOST,
		     "a thread could not read all its counters: it closed their descriptors, a pinned event lost its counter, or it ran on a CPU that came online later");
}

struct error *recipe_explain(const struct recipe *recipe, const struct plan *plan, int errnum,
			     size_t event)
{
	const struct recipe_event *failed = &recipe->events[event < recipe->nr_events ? event : 0];
	const char *label = failed->counter < plan->counters.n ?
				    plan->counters.at[failed->counter].label :
				    "the time on each core type";
	struct error *err = refusal_explain(errnum, label, &failed->attr, 0, ANY_CPU);

	if (errnum != EMFILE)
		return err;
	return error_hint(
		err,
		"each thread needs descriptors of its own, and leaves the program a quarter of its limit; raise ulimit -n, or count less");
}
