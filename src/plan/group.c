// SPDX-License-Identifier: BSD-2-Clause
/* Which counters the kernel schedules as one: the user's groups, and those that ratios need. */
#include <errno.h>

#include "plan/planner.h"

/*
 * A group that would leave fewer counters free than this is run for a moment, to see that it gets
 * them. Such a trial pushes other events off the PMU, which every hstat that shares them through
 * BPF would see. So BPF's groups leave room only for the NMI watchdog.
 */
enum {
	SPARE_FOR_PERF = 2,
	SPARE_FOR_BPF = 1
};

/* A group cannot be run on a PMU that has no CPU online, so it gets no more than any core has. */
#define UNTRIED_GROUP_LIMIT 3

#define SOFTWARE_PACK 32

static size_t find_role(const struct planner *planner, const struct indexes *members,
			enum slots_role role)
{
	for (size_t i = 0; i < members->n; i++)
		if (counter_at(planner, members->at[i])->encoding->slots == role)
			return i;
	return NO_INDEX;
}

static void put_slots_first(const struct planner *planner, struct indexes *members)
{
	vec_for_each(member, members) {
		size_t index = *member;

		if (counter_at(planner, index)->encoding->slots != SLOTS_LEADER)
			continue;
		memmove(members->at + 1, members->at, (member - members->at) * sizeof(*member));
		members->at[0] = index;
		return;
	}
}

/* The members' attrs, with room for @spare more. Only a leader may be pinned or exclusive. */
static struct perf_event_attr *attrs_of(const struct planner *planner,
					const struct indexes *members, size_t spare)
{
	struct perf_event_attr *attrs = mem_new(members->n + spare, struct perf_event_attr);

	for (size_t i = 0; i < members->n; i++) {
		attrs[i] = counter_at(planner, members->at[i])->attr;
		if (!i)
			continue;
		attrs[0].pinned |= attrs[i].pinned;
		attrs[0].exclusive |= attrs[i].exclusive;
		attrs[i].pinned = attrs[i].exclusive = false;
	}
	return attrs;
}

static int try_open(const struct planner *planner, const struct indexes *members, size_t *failed)
{
	scoped_mem struct perf_event_attr *attrs = attrs_of(planner, members, 0);
	struct trial trial = trial_of(counter_at(planner, members->at[0]), attrs, members->n);

	if (counter_at(planner, members->at[0])->untried)
		return 0;
	return planner->probe->open(planner->probe, &trial, failed);
}

/* The kernel checks a group against an empty PMU, so one that opens may still never run. */
static bool would_run(struct planner *planner, const struct indexes *members)
{
	const struct counter *leader = counter_at(planner, members->at[0]);
	size_t spare = leader->method == METHOD_PERF ? SPARE_FOR_PERF : SPARE_FOR_BPF;
	size_t ordinary = find_role(planner, members, SLOTS_UNRELATED), failed;
	scoped_mem struct perf_event_attr *attrs = attrs_of(planner, members, spare);
	struct trial trial = trial_of(leader, attrs, members->n + spare);

	if (ordinary == NO_INDEX)
		return true;
	if (counter_is_waiting(leader))
		return members->n <= UNTRIED_GROUP_LIMIT;
	for (size_t i = members->n; i < trial.n; i++) {
		attrs[i] = attrs[ordinary];
		attrs[i].pinned = attrs[i].exclusive = false;
	}
	if (!planner->probe->open(planner->probe, &trial, &failed))
		return true;
	trial.n = members->n;
	return planner->probe->runs(planner->probe, &trial);
}

static bool fits(struct planner *planner, struct indexes *members)
{
	size_t failed;

	put_slots_first(planner, members);
	return !try_open(planner, members, &failed) && would_run(planner, members);
}

/* Make @members the members of a group, with a copy for each that is in some other. */
static void assign(struct planner *planner, size_t index, const struct indexes *members)
{
	scoped_mem struct perf_event_attr *attrs = attrs_of(planner, members, 0);
	struct group *group = &planner->plan->groups.at[index];

	vec_resize(&group->members, members->n);
	for (size_t i = 0; i < members->n; i++) {
		size_t member = members->at[i], home = counter_at(planner, member)->group;

		if (home != NO_INDEX && home != index)
			member = planner_add_copy(planner, member);
		counter_at(planner, member)->group = index;
		counter_at(planner, member)->attr = attrs[i];
		group->members.at[i] = member;
	}
}

/* Takes @why. */
static size_t add_group(struct planner *planner, const struct indexes *members, char *why)
{
	size_t index = planner->plan->groups.n;

	vec_push(&planner->plan->groups, (struct group){ .why = why });
	assign(planner, index, members);
	return index;
}

static bool may_share_group(const struct counter *a, const struct counter *b)
{
	return a->pmu == b->pmu && a->target == b->target && a->cgroup == b->cgroup &&
	       a->method == b->method && cpuset_equal(a->cpus, b->cpus);
}

static bool counts_the_same(const struct counter *a, const struct counter *b)
{
	return a->attr.config == b->attr.config && a->attr.type == b->attr.type &&
	       a->attr.config1 == b->attr.config1 && a->attr.config2 == b->attr.config2 &&
	       a->encoding->code.config3 == b->encoding->code.config3 &&
	       a->encoding->code.config4 == b->encoding->code.config4 &&
	       a->encoding->scale == b->encoding->scale && counters_comparable(a, b) &&
	       may_share_group(a, b);
}

/* The member of @members that counts what @index does, or NO_INDEX. */
static size_t find_equal(const struct planner *planner, const struct indexes *members, size_t index)
{
	vec_for_each(member, members)
		if (counts_the_same(counter_at(planner, *member), counter_at(planner, index)))
			return *member;
	return NO_INDEX;
}

/* Top-down events count only behind "slots": the user's own if there is one, else a hidden one. */
static void add_leader(struct planner *planner, struct indexes *members)
{
	size_t at = find_role(planner, members, SLOTS_MEMBER), slots = NO_INDEX;
	struct counter member;

	if (at != NO_INDEX && find_role(planner, members, SLOTS_LEADER) == NO_INDEX) {
		member = *counter_at(planner, members->at[at]);
		vec_for_each(counter, &planner->plan->counters)
			if (slots == NO_INDEX && counter->encoding->slots == SLOTS_LEADER &&
			    counter->support == SUPPORTED && counter->role != ROLE_RESIDENCY &&
			    counters_comparable(counter, &member) &&
			    may_share_group(counter, &member))
				slots = counter - planner->plan->counters.at;
		if (slots == NO_INDEX)
			slots = planner_add_hidden(planner, "slots", &member);
		if (slots != NO_INDEX)
			vec_push(members, slots);
	}
	put_slots_first(planner, members);
}

static struct error *cannot_join(const struct planner *planner, const struct indexes *members,
				 size_t failed, int errnum)
{
	const struct counter *counter = counter_at(planner, members->at[failed]);
	bool full = errnum == EINVAL || errnum == ENOSPC || errnum == E2BIG;

	return error_sys(errnum, "make the group smaller, or write {...}:W to let hstat split it",
			 "%s opens alone but cannot join its group on CPU %d%s", counter->label,
			 cpuset_first(counter->cpus).nr,
			 full ? ", which does not fit the PMU's counters" : "");
}

/* Make the group, on one PMU, of the braces that the counter at @first is in. */
static struct error *group_braces_on_pmu(struct planner *planner, size_t first)
{
	scoped(indexes) struct indexes members = {};
	const struct counter leader = *counter_at(planner, first);
	bool weak = false;
	size_t failed = 0;
	int errnum;

	for (size_t i = first; i < planner->plan->counters.n; i++) {
		const struct counter *counter = counter_at(planner, i);

		if (counter->event->group != leader.event->group)
			break;
		if (counter_multiplexes(counter) && may_share_group(counter, &leader)) {
			vec_push(&members, i);
			weak |= counter->event->mods.weak;
		}
	}
	add_leader(planner, &members);
	if (weak && !fits(planner, &members)) {
		notices_add(&planner->plan->notices, NOTICE_GROUP_SPLIT,
			    "a weak group does not fit %s, so its events are counted apart",
			    leader.pmu->name);
		return NULL;
	}
	errnum = try_open(planner, &members, &failed);
	if (errnum)
		return cannot_join(planner, &members, failed, errnum);
	add_group(planner, &members, str_dup("written in braces"));
	return NULL;
}

static bool is_first_in_braces_on_pmu(const struct planner *planner, size_t index)
{
	const struct counter *counter = counter_at(planner, index);

	if (!counter->event->group || counter->role != ROLE_ROW || !counter_multiplexes(counter))
		return false;
	while (index-- && counter_at(planner, index)->event->group == counter->event->group)
		if (counter_multiplexes(counter_at(planner, index)) &&
		    may_share_group(counter_at(planner, index), counter))
			return false;
	return true;
}

struct error *planner_group_braces(struct planner *planner)
{
	for (size_t i = 0; i < planner->plan->counters.n; i++)
		if (is_first_in_braces_on_pmu(planner, i))
			TRY(group_braces_on_pmu(planner, i));
	planner->nr_fixed_groups = planner->plan->groups.n;
	return NULL;
}

/* Fill @joined with a group's members and the @wanted that it lacks. Returns how many it lacks. */
static size_t join(const struct planner *planner, const struct indexes *members,
		   const struct indexes *wanted, struct indexes *joined)
{
	joined->n = 0;
	vec_for_each(member, members)
		vec_push(joined, *member);
	vec_for_each(index, wanted)
		if (find_equal(planner, joined, *index) == NO_INDEX)
			vec_push(joined, *index);
	return joined->n - members->n;
}

static size_t find_group(const struct planner *planner, const struct indexes *wanted)
{
	scoped(indexes) struct indexes joined = {};

	vec_for_each(group, &planner->plan->groups)
		if (find_equal(planner, &group->members, wanted->at[0]) != NO_INDEX &&
		    !join(planner, &group->members, wanted, &joined))
			return group - planner->plan->groups.at;
	return NO_INDEX;
}

/*
 * Extend one of the groups that hstat made, if it has some of @wanted, or else start a new one.
 * Returns NO_INDEX if neither fits the PMU.
 */
static size_t make_group(struct planner *planner, const struct indexes *wanted, const char *why)
{
	scoped(indexes) struct indexes distinct = {};
	scoped(indexes) struct indexes joined = {};

	join(planner, &(struct indexes){}, wanted, &distinct);
	for (size_t i = planner->nr_fixed_groups; i < planner->plan->groups.n; i++) {
		struct group *group = &planner->plan->groups.at[i];

		if (join(planner, &group->members, &distinct, &joined) == distinct.n ||
		    !fits(planner, &joined))
			continue;
		assign(planner, i, &joined);
		if (!strstr(group->why, why))
			str_replace(&group->why, str_fmt("%s; %s", group->why, why));
		return i;
	}
	return fits(planner, &distinct) ? add_group(planner, &distinct, str_dup(why)) : NO_INDEX;
}

/* Whether the user chose how it is scheduled, with braces, :D or :e. */
static bool is_placed(const struct planner *planner, const struct counter *counter)
{
	return counter->group < planner->nr_fixed_groups || counter->attr.pinned ||
	       counter->attr.exclusive;
}

bool planner_gather(struct planner *planner, struct indexes *operands, const char *metric,
		    bool insist)
{
	scoped_mem char *why = str_fmt("operands of %s", metric);
	scoped(indexes) struct indexes wanted = {};
	bool placed = false;
	size_t group;

	vec_for_each(index, operands) {
		const struct counter *counter = counter_at(planner, *index);

		if (!counter_multiplexes(counter) || counter->pmu->kind != PMU_CORE)
			continue;
		if (wanted.n && !may_share_group(counter, counter_at(planner, wanted.at[0])))
			return true;
		placed |= is_placed(planner, counter);
		vec_push(&wanted, *index);
	}
	if (wanted.n < 2)
		return true;
	add_leader(planner, &wanted);
	group = find_group(planner, &wanted);
	if (group == NO_INDEX && placed && !insist)
		return true;
	if (group == NO_INDEX)
		group = make_group(planner, &wanted, why);
	if (group == NO_INDEX)
		return false;
	vec_for_each(index, operands)
		if (indexes_find(&wanted, *index) != NO_INDEX)
			*index = find_equal(planner, &planner->plan->groups.at[group].members,
					    *index);
	return true;
}

static void group_behind_slots(struct planner *planner)
{
	static const char why[] = "top-down events count only behind slots";

	for (size_t i = 0; i < planner->plan->counters.n; i++) {
		scoped(indexes) struct indexes members = {};
		const struct counter *counter = counter_at(planner, i);

		if (counter->support != SUPPORTED || counter->group != NO_INDEX ||
		    counter->encoding->slots != SLOTS_MEMBER)
			continue;
		vec_push(&members, i);
		add_leader(planner, &members);
		if (find_group(planner, &members) != NO_INDEX ||
		    make_group(planner, &members, why) == NO_INDEX)
			add_group(planner, &members, str_dup(why));
	}
}

/*
 * When a group starts, the kernel takes all the others off that CPU and puts them back. Software
 * events are all on at once, so starting hundreds of them one by one takes quadratic time. They are
 * therefore grouped in packs.
 */
static void pack_software(struct planner *planner)
{
	scoped(indexes) struct indexes pack = {};

	for (size_t i = 0; i < planner->plan->counters.n; i++) {
		const struct counter *counter = counter_at(planner, i);

		if (counter->support != SUPPORTED || counter->method != METHOD_PERF ||
		    counter->target != &target_cpus ||
		    (counter->event->kind != EVENT_SOFTWARE &&
		     counter->event->kind != EVENT_TRACEPOINT) ||
		    is_placed(planner, counter))
			continue;
		if (pack.n && !may_share_group(counter, counter_at(planner, pack.at[0])))
			pack.n = 0;
		vec_push(&pack, i);
		if (pack.n == SOFTWARE_PACK) {
			add_group(planner, &pack,
				  str_dup("many software events start sooner together"));
			pack.n = 0;
		}
	}
}

void planner_group_rest(struct planner *planner)
{
	/* Top-down events first, so that the user's "slots" is still free to lead them. */
	group_behind_slots(planner);
	pack_software(planner);
	for (size_t i = 0; i < planner->plan->counters.n; i++) {
		const struct counter *counter = counter_at(planner, i);

		if (counter->support == SUPPORTED && counter->group == NO_INDEX)
			add_group(planner, &(struct indexes){ .at = &i, .n = 1 },
				  str_dup(counter->role == ROLE_RESIDENCY ?
						  "measures the time on this core type" :
						  "needs no other counter"));
	}
}
