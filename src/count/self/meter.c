// SPDX-License-Identifier: BSD-2-Clause
#include "count/self/meter.h"

#include <errno.h>
#include <sched.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/param.h>

#include "count/self/own_group.h"
#include "count/self/slice.h"

/* A thread that moves during this many full samples in a row gets one that may be marked. */
#define SAMPLE_ATTEMPTS 8
/* No counter advances so far between a read() and the read from user space that follows it. */
#define PLAUSIBLE_STEP (1ULL << 30)

/* A group of the recipe: one open group, or one for each CPU of its zone. */
struct lane {
	const struct recipe_group *group;
	struct own_group *first, *end;
	uint64_t enabled_ns, running_ns; /* as of the last full sample */
};

/* A group that a quick sample reads with a system call. */
struct quick_read {
	const struct own_group *own;
	uint64_t *sums;	  /* in the tally */
	uint64_t *others; /* for each member, what it has counted on the lane's other CPUs */
	uint64_t idle_ns; /* enabled less running time, which grows if it stops running */
	bool gives_time;
};

struct meter_state {
	struct meter meter;
	const struct recipe *recipe;
	pid_t pid;
	struct own_group *groups;
	size_t nr_groups;
	VEC(struct lane) lanes; /* Its room is allocated once, and it never grows. */

	/* These are as of the last full sample. */
	uint64_t settled_ns[RECIPE_ZONE_LIMIT]; /* the time in each zone */
	uint64_t skew_ns;			/* how long its reads took */
	uint64_t zone_bit;
	bool failed;

	bool is_quick;		  /* The next sample may be a quick one. */
	struct quick_read *reads; /* those of software first */
	size_t nr_reads;
	int *errno_at; /* It belongs to the thread, and this saves a call. */

	/* This is room to work in, since a sample must not allocate. */
	struct slice_timer *timers;
	struct group_values *values;
	uint64_t *others;
};

static struct meter_state *state_of(struct meter *meter)
{
	return container_of(meter, struct meter_state, meter);
}

/* A pinned group that has lost its counters reads as end of file until it is enabled again. */
static bool read_groups(struct meter_state *self)
{
	bool all = true;

	for (struct own_group *own = self->groups; own < self->groups + self->nr_groups; own++) {
		if (own_group_read(own, own->values))
			continue;
		ioctl(own->members[0].fd, PERF_EVENT_IOC_ENABLE, 0);
		all = false;
	}
	return all;
}

static uint64_t lane_count(const struct lane *lane, size_t member)
{
	uint64_t count = 0;

	for (const struct own_group *own = lane->first; own < lane->end; own++)
		count += own->values->counts[member];
	return count;
}

static struct slice_timer lane_progress(struct lane *lane)
{
	uint64_t running_ns = 0;

	for (const struct own_group *own = lane->first; own < lane->end; own++)
		running_ns += own->values->running_ns;
	return (struct slice_timer){
		.zone = lane->group->zone,
		.in_pieces = lane->group->per_cpu,
		.enabled_ns = advance(&lane->enabled_ns, lane->first->values->enabled_ns),
		.running_ns = advance(&lane->running_ns, running_ns),
	};
}

/* Add the slice since the last full sample. False if a group of this zone lacked counters in it. */
static bool settle(struct meter_state *self, uint64_t zone_bit, uint64_t skew_ns)
{
	struct slice slice = { { self->timers },
			       self->zone_bit | zone_bit,
			       self->skew_ns + skew_ns };
	const struct slice_timer *timer = self->timers;
	uint64_t *tally = self->meter.tally;
	bool whole = true;

	vec_for_each(lane, &self->lanes) {
		for (size_t i = 0; i < lane->group->nr_events; i++)
			advance(&tally[lane->group->counts + i], lane_count(lane, i));
		if (lane->group->is_timer)
			self->timers[slice.timers.n++] = lane_progress(lane);
	}
	slice_solve(&slice);
	vec_for_each(lane, &self->lanes) {
		if (!lane->group->is_timer)
			continue;
		whole &= !timer->missed_ns || timer->zone != self->meter.zone;
		tally[lane->group->missed_ns] += timer++->missed_ns;
	}
	/* Quick samples have added a part of the time already, and by another clock. */
	for (size_t zone = 0; zone < self->recipe->nr_zones; zone++) {
		advance(&tally[TALLY_ZONE_NS + zone], self->settled_ns[zone] + slice.zone_ns[zone]);
		self->settled_ns[zone] = tally[TALLY_ZONE_NS + zone];
	}
	tally[TALLY_GUESSES] += slice.guessed;
	tally[TALLY_MOVES] += slice.moved;
	self->zone_bit = zone_bit;
	self->skew_ns = skew_ns;
	return whole;
}

/* The part of a lane that runs while the thread is on @cpu, or NULL. */
static const struct own_group *running_part(const struct meter_state *self, const struct lane *lane,
					    struct cpu cpu)
{
	if (lane->group->zone != NO_ZONE && lane->group->zone != self->meter.zone)
		return NULL;
	for (const struct own_group *own = lane->first; own < lane->end; own++)
		if (own->cpu.nr < 0 || own->cpu.nr == cpu.nr)
			return own;
	return NULL;
}

/* A page is believed only if it leads to the count that read() has just given, or a little more. */
static bool add_quick_counters(struct meter *meter, const struct lane *lane,
			       const struct own_group *own)
{
	struct quick_counter *next = meter->counters_end;

	for (size_t i = 0; i < own->nr_open; i++, next++) {
		uint64_t count, by_kernel = own->values->counts[i];

		if (!own->members[i].page ||
		    !user_counter_init(&next->counter, own->members[i].page) ||
		    !user_counter_read(&next->counter, pmc_read, &count) ||
		    count - by_kernel > PLAUSIBLE_STEP)
			return false;
		next->sum = &meter->tally[lane->group->counts + i];
		next->counter.offset += *next->sum - by_kernel;
	}
	if (!meter_is_mapped(meter))
		user_clock_start(&meter->clock, own->members[0].page);
	meter->counters_end = next;
	return true;
}

static void add_quick_read(struct meter_state *self, const struct lane *lane,
			   const struct own_group *own)
{
	struct quick_read *read = &self->reads[self->nr_reads++];

	*read = (struct quick_read){ own, self->meter.tally + lane->group->counts,
				     self->others + lane->group->counts,
				     own->values->enabled_ns - own->values->running_ns };
	for (size_t i = 0; i < own->nr_open; i++)
		read->others[i] = read->sums[i] - own->values->counts[i];
}

/* Decide how the next samples read the groups that run on @cpu. */
static void prepare_quick(struct meter_state *self, struct cpu cpu)
{
	struct meter *meter = &self->meter;

	for (int timers = 0; timers <= 1; timers++)
		vec_for_each(lane, &self->lanes) {
			const struct own_group *own = running_part(self, lane, cpu);

			if (own && lane->group->is_timer == timers &&
			    !add_quick_counters(meter, lane, own))
				add_quick_read(self, lane, own);
		}
	meter->zone_ns = &meter->tally[TALLY_ZONE_NS + meter->zone];
	meter->zone_ns_at_start = *meter->zone_ns;
	if (self->nr_reads && !meter_is_mapped(meter))
		self->reads[self->nr_reads - 1].gives_time = true;
	self->is_quick = self->nr_reads || meter_is_mapped(meter);
}

static void forget_quick(struct meter_state *self)
{
	self->is_quick = false;
	self->nr_reads = 0;
	self->meter.counters_end = self->meter.counters;
}

/* False if the thread moved meanwhile, since its groups' times then belong to no one place. */
static bool read_in_place(struct meter_state *self, struct cpu *cpu, uint64_t *skew_ns,
			  bool *failed)
{
	uint64_t start_ns = clock_ns(CLOCK_MONOTONIC);

	cpu->nr = sched_getcpu();
	*failed |= !read_groups(self);
	*skew_ns = clock_ns(CLOCK_MONOTONIC) - start_ns;
	return cpu->nr == sched_getcpu();
}

static void sample_fully(struct meter *meter)
{
	struct meter_state *self = state_of(meter);
	bool failed = meter->errnum, whole;
	int kept_errno = errno;
	uint64_t skew_ns;
	struct cpu cpu;
	uint8_t zone;

	for (int attempt = 0; attempt < SAMPLE_ATTEMPTS; attempt++)
		if (read_in_place(self, &cpu, &skew_ns, &failed))
			break;
	zone = recipe_zone_of(self->recipe, cpu);
	failed |= zone == NO_ZONE;
	meter->zone = zone == NO_ZONE ? 0 : zone;
	whole = settle(self, zone == NO_ZONE ? 0 : 1ULL << zone, skew_ns);

	/* A failed sample spoils the slice before it and the slice after it. */
	meter->tally[TALLY_FAILURES] += failed || self->failed;
	self->failed = failed;
	forget_quick(self);
	if (whole && !failed)
		prepare_quick(self, cpu);
	meter->needs_kernel = self->nr_reads || !self->is_quick;
	errno = kept_errno;
}

static inline bool read_quickly(struct meter_state *self, const struct quick_read *read)
{
	const struct own_group *own = read->own;
	struct group_values *values = self->values;

	if (!own_group_read(own, values) ||
	    values->enabled_ns - values->running_ns != read->idle_ns)
		return false;
	for (size_t i = 0, n = own->nr_open; i < n; i++)
		read->sums[i] = read->others[i] + values->counts[i];
	if (read->gives_time)
		*self->meter.zone_ns =
			self->meter.zone_ns_at_start + values->running_ns - own->values->running_ns;
	return true;
}

static bool sample_quickly(struct meter_state *self, enum meter_edge edge)
{
	struct meter *meter = &self->meter;
	bool is_mapped = meter_is_mapped(meter);
	size_t n = self->nr_reads;

	if (!self->is_quick || (is_mapped && edge == METER_END && !meter_read_mapped(meter)))
		return false;
	for (size_t i = 0; i < n; i++)
		if (!read_quickly(self, &self->reads[edge == METER_START ? i : n - 1 - i]))
			return false;
	return !is_mapped || edge == METER_END || meter_read_mapped(meter);
}

void meter_sample_with_kernel(struct meter *meter, enum meter_edge edge)
{
	struct meter_state *self = state_of(meter);
	int kept_errno = *self->errno_at;

	if (sample_quickly(self, edge))
		return;
	sample_fully(meter);
	/* Where that costs no system call, a start leaves the full sample's own work out. */
	if (edge == METER_START && !meter->needs_kernel && !meter_read_mapped(meter))
		sample_fully(meter);
	*self->errno_at = kept_errno;
}

static bool is_opened_on(const struct recipe *recipe, const struct recipe_group *group,
			 struct cpu cpu)
{
	return group->per_cpu ? recipe_zone_of(recipe, cpu) == group->zone : cpu.nr < 0;
}

static size_t count_groups(const struct recipe *recipe)
{
	size_t n = 0;

	for (size_t i = 0; i < recipe->nr_groups; i++)
		for (struct cpu cpu = ANY_CPU; cpu.nr < (int)recipe->nr_cpus; cpu.nr++)
			n += is_opened_on(recipe, &recipe->groups[i], cpu);
	return n;
}

static void close_groups(struct meter_state *self)
{
	bool has_pages = getpid() == self->pid;

	while (self->nr_groups)
		own_group_close(&self->groups[--self->nr_groups], has_pages);
	self->lanes.n = 0;
}

static int open_lane(struct meter_state *self, const struct recipe_group *group)
{
	struct own_group *first = self->groups + self->nr_groups;

	for (struct cpu cpu = ANY_CPU; cpu.nr < (int)self->recipe->nr_cpus; cpu.nr++) {
		if (!is_opened_on(self->recipe, group, cpu))
			continue;

		struct own_group *own = &self->groups[self->nr_groups++];
		int errnum = own_group_open(own, self->recipe, group, cpu, pmc_is_guarded());

		if (errnum) {
			self->meter.failed_event =
				group->first_event + MIN(own->nr_open, group->nr_events - 1);
			return errnum;
		}
	}
	self->lanes.at[self->lanes.n++] =
		(struct lane){ group, first, self->groups + self->nr_groups };
	return 0;
}

static bool allocate(struct meter_state *self)
{
	const struct recipe *recipe = self->recipe;
	size_t nr_lanes = recipe->nr_groups + 1, nr_events = recipe->nr_events + 1;

	return (self->meter.tally = calloc(recipe->tally_size, sizeof(uint64_t))) &&
	       (self->others = calloc(recipe->tally_size, sizeof(uint64_t))) &&
	       (self->meter.counters = calloc(nr_events, sizeof(*self->meter.counters))) &&
	       (self->values = malloc(sizeof(*self->values) + nr_events * sizeof(uint64_t))) &&
	       (self->groups = calloc(count_groups(recipe) + 1, sizeof(*self->groups))) &&
	       (self->lanes.at = calloc(nr_lanes, sizeof(*self->lanes.at))) &&
	       (self->reads = calloc(nr_lanes, sizeof(*self->reads))) &&
	       (self->timers = calloc(nr_lanes, sizeof(*self->timers)));
}

struct meter *meter_open(const struct recipe *recipe)
{
	struct meter_state *self = malloc(sizeof(*self));

	if (!self)
		return NULL;
	*self = (struct meter_state){ .meter.tally_size = recipe->tally_size,
				      .recipe = recipe,
				      .pid = getpid(),
				      .errno_at = &errno };
	if (!allocate(self)) {
		meter_close(&self->meter);
		return NULL;
	}
	for (size_t i = 0; i < recipe->nr_groups && !self->meter.errnum; i++)
		self->meter.errnum = open_lane(self, &recipe->groups[i]);
	if (self->meter.errnum)
		close_groups(self);
	/* The groups started one after another, so the first slice says nothing about the next. */
	sample_fully(&self->meter);
	sample_fully(&self->meter);
	return &self->meter;
}

void meter_close(struct meter *meter)
{
	if (!meter)
		return;

	struct meter_state *self = state_of(meter);

	close_groups(self);
	free(meter->tally);
	free(meter->counters);
	free(self->others);
	free(self->values);
	free(self->groups);
	free(self->lanes.at);
	free(self->reads);
	free(self->timers);
	free(self);
}
