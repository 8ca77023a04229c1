// SPDX-License-Identifier: BSD-2-Clause
/*
 * hstat_region_begin() and hstat_region_end(). They are given no handle, so their state is global:
 * the area that the process shares with hstat, and each thread's table of regions.
 */
#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <pthread.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/queue.h>
#include <sys/stat.h>

#include "count/self/meter.h"
#include "count/self/region_area.h"
#include "lib/hstat.h"

#define TABLE_BITS 8
#define TABLE_SIZE (1 << TABLE_BITS)

struct region {
	struct region *next;	      /* in its bucket */
	struct region_record *record; /* NULL in the child of a fork, until it uses the region */
	struct meter *meter;	      /* the thread's */
	const char *name;	      /* in a record */
	size_t zone;		      /* in which the open call began */
	size_t depth;
	size_t inherited_depth; /* It was open at a fork, and those calls are the parent's. */
	uint64_t start[];	/* the tally at the outermost begin */
};

/* The region that a name at some address stood for when it was last used. It has a record. */
struct recent {
	const char *constant; /* that address, if the name there can never change; else NULL */
	struct region *region;
};

struct thread {
	struct recent recent[TABLE_SIZE]; /* by address, so that most calls hash no name */
	struct meter *meter;		  /* NULL until the first region, also after a fork */
	struct region *buckets[TABLE_SIZE];
	LIST_ENTRY(thread) link;
};

/* NULL unless the program runs under hstat --regions. */
static struct region_area *area;
static struct dl_phdr_info program; /* Its read-only segments hold its string literals. */
static pthread_key_t exit_key;
/* The list is there so that the child of a fork can close every thread's descriptors. */
static LIST_HEAD(, thread) threads;
static pthread_mutex_t threads_lock = PTHREAD_MUTEX_INITIALIZER;

#define fast_thread_local __thread __attribute__((tls_model("initial-exec")))
static fast_thread_local struct thread *this_thread;
/* An allocator may have regions of its own, and must not come back in while we call it. */
static fast_thread_local bool is_allocating;

#define for_each_region(region, thread)                                          \
	for (size_t bucket_ = 0; bucket_ < TABLE_SIZE; bucket_++)                \
		for (struct region *region = (thread)->buckets[bucket_]; region; \
		     region = region->next)

static void *tell(enum region_news news)
{
	atomic_fetch_or(&area->news, news);
	return NULL;
}

static void thread_free(struct thread *thread)
{
	LIST_REMOVE(thread, link);
	meter_close(thread->meter);
	for (struct region **first = thread->buckets; first < thread->buckets + TABLE_SIZE; first++)
		while (*first) {
			struct region *region = *first;

			*first = region->next;
			free(region);
		}
	free(thread);
}

static int lock_threads(void)
{
	int cancel_state;

	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
	is_allocating = true;
	pthread_mutex_lock(&threads_lock);
	return cancel_state;
}

static void unlock_threads(int cancel_state)
{
	pthread_mutex_unlock(&threads_lock);
	is_allocating = false;
	pthread_setcancelstate(cancel_state, NULL);
}

static void on_thread_exit(void *context)
{
	struct thread *thread = context;
	int cancel_state = lock_threads();

	for_each_region(region, thread)
		if (region->record)
			atomic_store(&region->record->thread_ended, true);
	this_thread = NULL;
	thread_free(thread);
	unlock_threads(cancel_state);
}

/* The lock protects it. */
static int cancel_state_at_fork;

static void before_fork(void)
{
	int cancel_state = lock_threads();

	cancel_state_at_fork = cancel_state;
}

static void after_fork_in_parent(void)
{
	unlock_threads(cancel_state_at_fork);
}

/* The meters count the parent's threads, and the records are the parent's to write to. */
static void after_fork_in_child(void)
{
	struct thread *survivor = this_thread;

	if (survivor) {
		memset(survivor->recent, 0, sizeof(survivor->recent));
		for_each_region(region, survivor) {
			region->record = NULL;
			region->inherited_depth += region->depth;
			region->depth = 0;
		}
		meter_close(take_ptr(&survivor->meter));
	}
	for (struct thread *thread = LIST_FIRST(&threads), *next; thread; thread = next) {
		next = LIST_NEXT(thread, link);
		if (thread != survivor)
			thread_free(thread);
	}
	unlock_threads(cancel_state_at_fork);
}

/* The path may have outlived its hstat, and lead to some other process's file. */
static struct region_area *map_area(const char *path)
{
	struct region_area *found;
	struct stat file;

	if (stat(path, &file) || !S_ISREG(file.st_mode) || file.st_size < getpagesize())
		return NULL;

	scoped_fd int fd = open(path, O_RDWR | O_CLOEXEC);
	uint64_t magic;

	if (fd < 0 || pread(fd, &magic, sizeof(magic), 0) != sizeof(magic) ||
	    magic != REGIONS_MAGIC)
		return NULL;
	found = mmap(NULL, getpagesize(), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	if (found == MAP_FAILED)
		return NULL;

	bool is_ours = found->version == REGIONS_VERSION && file.st_size == REGIONS_SIZE;
	void *whole =
		is_ours ? mremap(found, getpagesize(), REGIONS_SIZE, MREMAP_MAYMOVE) : MAP_FAILED;

	if (whole != MAP_FAILED) {
		madvise(whole, REGIONS_SIZE, MADV_DONTDUMP);
		return whole;
	}
	atomic_fetch_or(&found->news, is_ours ? NEWS_NO_MEMORY : NEWS_OTHER_VERSION);
	munmap(found, getpagesize());
	return NULL;
}

/* Only the program itself will do, and it comes first. A library's addresses can be reused. */
static int note_program(struct dl_phdr_info *info, size_t size, void *context)
{
	program = (struct dl_phdr_info){ info->dlpi_addr, NULL, info->dlpi_phdr, info->dlpi_phnum };
	return 1;
}

static bool is_constant(const char *name)
{
	for (const ElfW(Phdr) *segment = program.dlpi_phdr;
	     segment < program.dlpi_phdr + program.dlpi_phnum; segment++)
		if (segment->p_type == PT_LOAD && !(segment->p_flags & PF_W) &&
		    (uintptr_t)name - program.dlpi_addr - segment->p_vaddr < segment->p_memsz)
			return true;
	return false;
}

/* This runs before the program's own constructors, which may have regions too. */
__attribute__((constructor(101))) static void attach(void)
{
	const char *path = secure_getenv(REGIONS_VARIABLE);
	int kept_errno = errno;

	area = path ? map_area(path) : NULL;
	if (area && (pthread_key_create(&exit_key, on_thread_exit) ||
		     pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child)))
		area = tell(NEWS_NO_MEMORY);
	if (area) {
		dl_iterate_phdr(note_program, NULL);
		tell(NEWS_ATTACHED);
	}
	errno = kept_errno;
}

static struct thread *thread_new(void)
{
	struct thread *thread = calloc(1, sizeof(*thread));

	if (!thread || pthread_setspecific(exit_key, thread)) {
		free(thread);
		return NULL;
	}
	LIST_INSERT_HEAD(&threads, thread, link);
	return thread;
}

static struct region_record *record_new(const struct meter *meter, const char *name)
{
	uint32_t index = atomic_load(&area->nr_records);
	struct region_record *record;

	do {
		if (index >= region_record_limit(&area->recipe))
			return NULL;
	} while (!atomic_compare_exchange_weak(&area->nr_records, &index, index + 1));
	record = region_record_at(area, &area->recipe, index);
	memcpy(record->name, name, strlen(name) + 1);
	prctl(PR_GET_NAME, record->comm);
	record->tid = gettid();
	record->errnum = meter->errnum;
	record->failed_event = meter->failed_event;
	/* Any page faults come now, and not inside an enclosing region's later calls. */
	memset(record->sums, 0, region_sums_size(&area->recipe) * sizeof(uint64_t));
	atomic_store(&record->is_ready, true);
	return record;
}

/* The hash is FNV-1a. */
static struct region **bucket_of(struct thread *thread, const char *name)
{
	uint32_t hash = 2166136261;

	for (; *name; name++)
		hash = (hash ^ (uint8_t)*name) * 16777619;
	return &thread->buckets[(hash ^ hash >> 16) % TABLE_SIZE];
}

static struct region *look_up(struct thread *thread, const char *name)
{
	struct region *region = *bucket_of(thread, name);

	while (region && strcmp(region->name, name) != 0)
		region = region->next;
	return region;
}

/* Make whatever this thread still lacks to count a region. */
static struct region *set_up(const char *name)
{
	struct thread *thread = this_thread = this_thread ?: thread_new();

	if (!thread || !(thread->meter = thread->meter ?: meter_open(&area->recipe)))
		return tell(NEWS_NO_MEMORY);

	struct region *region = look_up(thread, name), **bucket = bucket_of(thread, name);
	struct region_record *record = record_new(thread->meter, name);

	if (!record)
		return tell(NEWS_NO_ROOM);
	if (!region) {
		region = calloc(1, sizeof(*region) + thread->meter->tally_size * sizeof(uint64_t));
		if (!region)
			return tell(NEWS_NO_MEMORY);
		region->next = *bucket;
		*bucket = region;
	}
	region->record = record;
	region->meter = thread->meter;
	region->name = record->name;
	return region;
}

static inline struct recent *recent_slot(struct thread *thread, const char *name)
{
	uintptr_t address = (uintptr_t)name;

	return &thread->recent[(address ^ address >> TABLE_BITS) % TABLE_SIZE];
}

static __attribute__((noinline)) struct region *find_slowly(const char *name)
{
	struct region *region;

	if (!name || !*name || strnlen(name, REGION_NAME_SIZE) == REGION_NAME_SIZE)
		return tell(NEWS_BAD_NAME);
	if (is_allocating)
		return NULL;
	region = this_thread ? look_up(this_thread, name) : NULL;
	if (!region || !region->record) {
		int kept_errno = errno, cancel_state = lock_threads();

		region = set_up(name);
		unlock_threads(cancel_state);
		errno = kept_errno;
	}
	if (region)
		*recent_slot(this_thread, name) =
			(struct recent){ is_constant(name) ? name : NULL, region };
	return region;
}

/* A caller may build many names in one buffer, so for most the address is only a good guess. */
static inline struct region *find(const char *name)
{
	if (!this_thread || !name)
		return find_slowly(name);

	const struct recent *recent = recent_slot(this_thread, name);

	if (recent->constant == name || (recent->region && !strcmp(recent->region->name, name)))
		return recent->region;
	return find_slowly(name);
}

/* These two are kept apart, so that a program without hstat does not even save registers. */
static __attribute__((noinline)) void begin(const char *name)
{
	struct region *region = find(name);

	if (!region || region->depth++)
		return;

	struct meter *meter = region->meter;

	atomic_store_explicit(&region->record->is_open, true, memory_order_relaxed);
	meter_sample(meter, METER_START);
	region->zone = meter->zone;
	tally_copy(region->start, meter->tally, meter->tally_size);
}

static __attribute__((noinline)) void end(const char *name)
{
	struct region *region = find(name);

	if (!region)
		return;
	if (!region->depth) {
		if (region->inherited_depth)
			region->inherited_depth--;
		else
			atomic_fetch_add(&region->record->stray_ends, 1);
		return;
	}
	if (--region->depth)
		return;

	struct meter *meter = region->meter;

	meter_sample(meter, METER_END);

	struct region_record *record = region->record;
	uint32_t sequence = atomic_load_explicit(&record->sequence, memory_order_relaxed);

	atomic_store_explicit(&record->sequence, sequence + 1, memory_order_relaxed);
	atomic_thread_fence(memory_order_release);
	record->sums[meter->tally_size + region->zone]++;
	tally_add_span(record->sums, region->start, meter->tally, meter->tally_size);
	atomic_store_explicit(&record->sequence, sequence + 2, memory_order_release);
	atomic_store_explicit(&record->is_open, false, memory_order_relaxed);
}

void hstat_region_begin(const char *name)
{
	if (area)
		begin(name);
}

void hstat_region_end(const char *name)
{
	if (area)
		end(name);
}
