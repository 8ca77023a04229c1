// SPDX-License-Identifier: BSD-2-Clause
/* The back end for regions. It opens no event: the command's threads count themselves. */
#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/prctl.h>

#include "count/backend.h"
#include "count/self/from_plan.h"
#include "count/self/region_area.h"
#include "util/clock.h"
#include "util/tally.h"

#define COPY_ATTEMPTS 100

/* What earlier reads have taken from a record. */
struct delivered {
	uint64_t *sums;
	uint32_t stray_ends;
	bool was_left_open;
};

struct regions {
	struct backend base;
	struct recipe *recipe;
	int fd;
	/* The command can write anything here, so check every index that comes from it. */
	struct region_area *area;
	VEC(struct delivered) delivered; /* by record */
	struct tally comms;
	struct lookup namesakes; /* by thread */
};

static struct regions *self_of(struct backend *state)
{
	return container_of(state, struct regions, base);
}

/* Most of a recipe is unused room, and pages that are never written take no memory. */
static void copy_recipe(struct recipe *to, const struct recipe *from)
{
	memcpy(to, from, offsetof(struct recipe, groups));
	memcpy(to->groups, from->groups, from->nr_groups * sizeof(*from->groups));
	memcpy(to->events, from->events, from->nr_events * sizeof(*from->events));
	memcpy(to->text, from->text, from->text_size);
	memcpy(to->zone_of_cpu, from->zone_of_cpu, from->nr_cpus);
}

/*
 * The command gets a path and no descriptor, since many programs close those that they inherit.
 * The seal keeps it from cutting off pages that we have mapped.
 */
static struct error *regions_open(struct backend *state)
{
	struct regions *self = self_of(state);
	void *area = MAP_FAILED;

	self->fd = memfd_create("hstat-regions", MFD_CLOEXEC | MFD_ALLOW_SEALING);
	if (self->fd >= 0 && !ftruncate(self->fd, REGIONS_SIZE) &&
	    !fcntl(self->fd, F_ADD_SEALS, F_SEAL_SHRINK))
		area = mmap(NULL, REGIONS_SIZE, PROT_READ | PROT_WRITE, MAP_SHARED, self->fd, 0);
	if (area == MAP_FAILED)
		return error_sys(errno, "see ulimit -f and -v",
				 "cannot make %u MB of memory to share with the command",
				 REGIONS_SIZE >> 20);
	self->area = area;
	if (geteuid() && prctl(PR_GET_DUMPABLE) != 1)
		return error_new(
			EPERM, "--regions needs no privilege: use a plain copy of hstat",
			"the command could not reach the memory of an hstat that has file capabilities");
	TRY(recipe_new(state->plan, &self->recipe));
	self->area->magic = REGIONS_MAGIC;
	self->area->version = REGIONS_VERSION;
	copy_recipe(&self->area->recipe, self->recipe);
	state->variable = str_fmt(REGIONS_VARIABLE "=/proc/%d/fd/%d", getpid(), self->fd);
	return NULL;
}

static void regions_close(struct backend *state)
{
	struct regions *self = self_of(state);

	vec_for_each(delivered, &self->delivered)
		free(delivered->sums);
	vec_deinit(&self->delivered);
	drop_tally(&self->comms);
	lookup_deinit(&self->namesakes);
	if (self->area)
		munmap(self->area, REGIONS_SIZE);
	drop_fd(&self->fd);
	free(self->recipe);
	free(state->variable);
}

/*
 * False if the thread has stopped in the middle of adding a call. One that adds calls faster than
 * we can copy them has such short ones that a part of one may come with the next read.
 */
static bool copy_sums(struct region_record *record, uint64_t *sums, size_t size)
{
	uint32_t first = atomic_load(&record->sequence), before = first;

	for (int attempt = 0; attempt < COPY_ATTEMPTS; attempt++) {
		uint32_t after;

		memcpy(sums, record->sums, size * sizeof(*sums));
		atomic_thread_fence(memory_order_acquire);
		after = atomic_load(&record->sequence);
		if (after == before && after % 2 == 0)
			return true;
		before = after;
	}
	return before != first;
}

static void mark(const struct regions *self, const struct subject *subject, struct notice *notice)
{
	plan_touch_users(self->base.plan, METHOD_PERF, &target_regions, notice);
	if (subject)
		notice_name_subject(notice, subject);
}

static void note_unmatched(const struct regions *self, struct region_record *record,
			   struct delivered *delivered, size_t index, struct readings *readings)
{
	const struct subject *subject = &readings->subjects.at[index];
	const char *name = subject->name;
	uint32_t stray_ends = atomic_load(&record->stray_ends);

	if (stray_ends != delivered->stray_ends)
		mark(self, subject,
		     notices_add(&readings->notices, NOTICE_REGION_UNMATCHED,
				 "region '%s' was ended by a thread that had not begun it", name));
	delivered->stray_ends = stray_ends;
	if (delivered->was_left_open ||
	    !(readings->is_last || atomic_load(&record->thread_ended)) ||
	    !atomic_load(&record->is_open))
		return;
	delivered->was_left_open = true;
	mark(self, subject,
	     notices_add(&readings->notices, NOTICE_REGION_UNMATCHED,
			 "region '%s' was begun and not ended, so that call is not counted", name));
}

static void note_refusal(const struct regions *self, const struct region_record *record,
			 size_t subject, struct readings *readings)
{
	struct error *err =
		recipe_explain(self->recipe, self->base.plan, record->errnum, record->failed_event);

	mark(self, &readings->subjects.at[subject],
	     notices_add(&readings->notices, NOTICE_REGIONS_LOST, "a thread %s%s%s", err->cause,
			 err->hint ? "; " : "", err->hint ?: ""));
	error_free(err);
}

/* Threads get new ids in each run, so one is known by its name and how many had that before it. */
static size_t namesake_of(struct regions *self, const struct subject *subject)
{
	scoped_mem char *key = str_fmt("%u %s", subject->id, subject->comm);
	size_t known = lookup_get(&self->namesakes, key, strlen(key));

	if (known != NO_INDEX)
		return known;
	return lookup_add(&self->namesakes, key, strlen(key),
			  1 + tally_add(&self->comms, subject->comm, strlen(subject->comm)));
}

static size_t subject_of(struct regions *self, const struct region_record *record,
			 struct readings *readings)
{
	scoped_mem char *name = str_ndup(record->name, sizeof(record->name) - 1);
	struct subject subject = { &target_regions, name };

	if (self->base.plan->selection->regions_per_thread) {
		subject.id = record->tid;
		memcpy(subject.comm, record->comm, sizeof(subject.comm) - 1);
		if (!*subject.comm)
			memcpy(subject.comm, "?", sizeof("?"));
		subject.namesake = namesake_of(self, &subject);
	}
	return readings_add_subject(readings, &subject);
}

static void read_record(struct regions *self, struct region_record *record,
			struct delivered *delivered, struct readings *readings)
{
	size_t size = region_sums_size(self->recipe), subject = subject_of(self, record, readings);
	scoped_mem uint64_t *span = mem_new(size, uint64_t);

	note_unmatched(self, record, delivered, subject, readings);
	if (!copy_sums(record, span, size) && !readings->is_last)
		return;
	delivered->sums = delivered->sums ?: mem_new(size, uint64_t);
	for (size_t i = 0; i < size; i++)
		span[i] = advance(&delivered->sums[i], span[i]);
	if (record->errnum && span[TALLY_FAILURES]) {
		note_refusal(self, record, subject, readings);
		span[TALLY_FAILURES] = 0;
	}
	recipe_deliver(self->recipe, self->base.plan, span, span + self->recipe->tally_size,
		       subject, readings);
}

static void note_news(const struct regions *self, struct readings *readings)
{
	static const struct {
		enum region_news news;
		const char *why;
	} losses[] = {
		{ NEWS_OTHER_VERSION, "a program has a libhstat that does not suit this hstat" },
		{ NEWS_NO_ROOM, "there are too many pairs of a region and a thread" },
		{ NEWS_NO_MEMORY, "a program ran out of memory" },
		{ NEWS_BAD_NAME, "a name is NULL, empty, or longer than 255 bytes" },
	};
	uint32_t news = atomic_load(&self->area->news);

	for (size_t i = 0; i < ARRAY_SIZE(losses); i++) {
		if (!(news & losses[i].news))
			continue;

		struct notice *notice =
			notices_add(&readings->notices, NOTICE_REGIONS_LOST,
				    "some regions are not counted: %s", losses[i].why);

		/* The regions that have rows have good names, so they lack nothing for that. */
		if (losses[i].news != NEWS_BAD_NAME)
			mark(self, NULL, notice);
	}
	if (!readings->is_last || self->delivered.n || news & ~NEWS_ATTACHED)
		return;
	notices_add(
		&readings->notices, NOTICE_NO_REGIONS, "%s",
		news ? "the command has libhstat, but never called hstat_region_begin()" :
		       "the command marked no regions: call hstat_region_begin() and hstat_region_end(), link with -lhstat, and keep its user and " REGIONS_VARIABLE
		       " as they are; see libhstat(3)");
}

static struct error *regions_read(struct backend *state, struct readings *readings)
{
	struct regions *self = self_of(state);
	size_t claimed = atomic_load(&self->area->nr_records);

	vec_resize(&self->delivered,
		   MAX(self->delivered.n, MIN(claimed, region_record_limit(self->recipe))));
	for (size_t i = 0; i < self->delivered.n; i++) {
		struct region_record *record = region_record_at(self->area, self->recipe, i);

		if (atomic_load(&record->is_ready))
			read_record(self, record, &self->delivered.at[i], readings);
	}
	note_news(self, readings);
	return NULL;
}

const struct backend_ops regions_backend = {
	.method = METHOD_PERF,
	.target = &target_regions,
	.size = sizeof(struct regions),
	.open = regions_open,
	.read = regions_read,
	.close = regions_close,
};
