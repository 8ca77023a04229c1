// SPDX-License-Identifier: BSD-2-Clause
#include "count/perf/task_log.h"

#include <sys/epoll.h>
#include <sys/ioctl.h>

#include "count/target/ring.h"
#include "util/clock.h"

/* The log takes an event on each CPU for each thread, which soon adds up. */
#define EVENT_LIMIT_FOR_LIVES 4096
#define RING_BYTES (64 << 10)

struct source {
	struct ring ring;
	int fd;	      /* to poll; it belongs to the log's events, or to the caller */
	size_t event; /* as in struct task_record */
};

struct task_log {
	struct descriptors events;
	VEC(struct source) sources;
	size_t nr_cpus; /* The first sources are those of the CPUs. */
	bool takes_totals;
	VEC(struct task_record) waiting;
	size_t event; /* of the source that is being drained */
};

DEFINE_SCOPED(task_log, struct task_log *, task_log_close)

static size_t ring_pages(void)
{
	return RING_BYTES / getpagesize() ?: 1;
}

static bool keep(struct task_log *log, int fd)
{
	if (fd >= 0)
		vec_push(&log->events, fd);
	return fd >= 0;
}

/* Only one CPU at a time may write to a ring, so all threads' events on a CPU share one. */
static bool log_lives_on(struct task_log *log, const struct threads *threads, struct cpu cpu)
{
	struct perf_event_attr attr = DUMMY_ATTR(.inherit = true, .task = true, .comm = true);
	struct source *source = vec_add(&log->sources);

	attr_stamp_records(&attr);
	source->fd = ring_open(&source->ring, attr, threads->at->tid, cpu, ring_pages());
	if (!keep(log, source->fd))
		return false;
	for (size_t i = 1; i < threads->n; i++) {
		int fd = event_open(&attr, threads->at[i].tid, cpu, -1, 0);

		if (!keep(log, fd) || ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, source->fd))
			return false;
	}
	return true;
}

/*
 * At a switch between two tasks with the same inherited events, the kernel swaps their contexts.
 * For inherit_stat it then swaps the counts back, pairing the events by their places in two lists,
 * which multiplexing may have ordered differently. An inherited event that asks for
 * PERF_SAMPLE_READ forbids the swap, and kernels that do not know of that refuse it: commit
 * 7e8b255650fc ("perf: Support PERF_SAMPLE_READ with inherit").
 */
static bool forbid_swaps(struct task_log *log, const struct threads *threads)
{
	struct perf_event_attr attr = DUMMY_ATTR(.inherit = true);

	attr_stamp_records(&attr);
	attr.sample_type |= PERF_SAMPLE_READ | PERF_SAMPLE_TID;
	vec_for_each(thread, threads)
		if (!keep(log, event_open(&attr, thread->tid, ANY_CPU, -1, 0)))
			return false;
	return true;
}

struct task_log *task_log_open(const struct plan *plan, const struct threads *threads,
			       size_t *spare)
{
	scoped(task_log) struct task_log *log = mem_new(1, struct task_log);
	size_t needed = threads->n * (cpuset_count(plan->machine->possible) + 1);

	/* Most descriptors must be left for the counters. */
	if (!threads->n || needed > EVENT_LIMIT_FOR_LIVES || needed > *spare / 4)
		return NULL;
	cpuset_for_each(cpu, plan->machine->possible)
		if (!log_lives_on(log, threads, cpu))
			return NULL;
	log->nr_cpus = log->sources.n;
	log->takes_totals = forbid_swaps(log, threads);
	*spare -= log->events.n;
	return take_ptr(&log);
}

void task_log_close(struct task_log *log)
{
	if (!log)
		return;
	vec_for_each(source, &log->sources)
		ring_close(&source->ring);
	vec_for_each(fd, &log->events)
		close(*fd);
	vec_deinit(&log->sources);
	vec_deinit(&log->events);
	vec_deinit(&log->waiting);
	free(log);
}

bool task_log_takes_totals(const struct task_log *log)
{
	return log->takes_totals;
}

/*
 * A task leaves its totals from whichever CPU it ends on. Tasks that end at once take turns only
 * for the same event, so each event needs a ring of its own.
 */
void task_log_follow(struct task_log *log, const struct descriptors *events)
{
	vec_for_each(event, events) {
		struct source source = { .fd = *event, .event = event - events->at };

		if (!ring_map(&source.ring, *event, ring_pages()))
			return;
		vec_push(&log->sources, source);
	}
}

/* An event whose tasks have all ended polls as hung up for ever, so only changes are watched. */
void task_log_wake(const struct task_log *log, int epoll)
{
	vec_for_each(source, &log->sources)
		epoll_ctl(epoll, EPOLL_CTL_ADD, source->fd,
			  &(struct epoll_event){ EPOLLIN | EPOLLET });
}

/* The layouts are in perf_event_open(2). Each record ends with its time. */
static void take_record(void *context, const struct perf_event_header *header)
{
	struct task_log *log = context;
	const uint32_t *ids = (const uint32_t *)(header + 1);
	const uint64_t *words = (const uint64_t *)(ids + 2);
	const uint64_t *time_ns = (const uint64_t *)((const char *)header + header->size) - 1;
	struct task_record record = { .time_ns = *time_ns, .pid = ids[0], .tid = ids[1] };

	switch (header->type) {
	case PERF_RECORD_FORK:
	case PERF_RECORD_EXIT:
		record.news = header->type == PERF_RECORD_FORK ? TASK_BORN : TASK_ENDED;
		record.tid = ids[2];
		record.parent_tid = ids[3];
		break;
	case PERF_RECORD_COMM:
		record.news = TASK_RENAMED;
		strncpy(record.comm, (const char *)words, sizeof(record.comm) - 1);
		break;
	case PERF_RECORD_READ:
		record.news = TASK_LEFT_TOTALS;
		record.event = log->event;
		/* In a leader's format, the count of the leader itself follows the two times. */
		record.totals =
			(struct totals){ words[time_ns - words > 3 ? 3 : 0], words[1], words[2] };
		break;
	default:
		return;
	}
	vec_push(&log->waiting, record);
}

static int by_time(const void *left, const void *right)
{
	const struct task_record *a = left, *b = right;

	return ORDER(a->time_ns, b->time_ns) ?: ORDER(a->news, b->news);
}

/*
 * A record from after the drain began waits for the next, since an earlier one may have come to a
 * ring that was drained already.
 */
bool task_log_read(struct task_log *log, task_record_visitor *visit, void *context)
{
	uint64_t start_ns = clock_ns(CLOCK_MONOTONIC);
	size_t kept = 0;
	bool whole = true;

	vec_for_each(source, &log->sources) {
		log->event = source->event;
		/* Totals that are lost are missed by the task that they belong to. */
		whole &= ring_drain(&source->ring, take_record, log) ||
			 source >= log->sources.at + log->nr_cpus;
	}
	vec_sort(&log->waiting, by_time);
	vec_for_each(record, &log->waiting) {
		if (record->time_ns <= start_ns)
			visit(context, record);
		else
			log->waiting.at[kept++] = *record;
	}
	log->waiting.n = kept;
	return whole;
}
