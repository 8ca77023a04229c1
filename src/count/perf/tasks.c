// SPDX-License-Identifier: BSD-2-Clause
/* The plain back end for tasks: events on each thread, which later threads and children inherit. */
#include <errno.h>
#include <stdatomic.h>

#include "count/perf/opened.h"
#include "count/tasks.h"
#include "util/clock.h"
#include "util/parallel.h"

/* How long to keep trying for an attachment during which no thread is born. */
#define ATTACH_PATIENCE_NS (2 * NS_PER_S)
#define SLOW_ATTACH_NS (2 * NS_PER_MS)
#define ATTACH_THREADS 64
#define THREAD_ATTEMPTS 200
#define CLONE_US 1000

struct perf_tasks {
	struct source_state base;
	struct threads threads;
	struct opened *opened;	  /* beside threads */
	size_t nr_unsure;	  /* threads that may have inherited nothing */
	atomic_size_t nr_refused; /* with every task as the target, those that we may not count */
};

static struct perf_tasks *self_of(struct source_state *state)
{
	return container_of(state, struct perf_tasks, base);
}

static void tasks_close(struct source_state *state)
{
	struct perf_tasks *self = self_of(state);

	for (size_t i = 0; i < self->threads.n; i++)
		opened_deinit(&self->opened[i]);
	free(take_ptr(&self->opened));
	vec_deinit(&self->threads);
}

/* A fork between two members' opens leaves a group in pieces, or makes the second fail. */
static struct error *open_whole(struct opened *opened, const struct plan *plan, pid_t tid)
{
	for (int attempt = 0; attempt < THREAD_ATTEMPTS; attempt++) {
		struct error *err = opened_add_task(opened, plan, tid, false);

		if (err ? err->errnum != EINVAL || attempt + 1 == THREAD_ATTEMPTS :
			  opened_is_whole(opened))
			return err;
		opened_deinit(opened);
		error_free(err);
	}
	return error_new(ECHILD, "use --bpf-counters", "task %d forks too often to be attached to",
			 tid);
}

static struct error *attach_thread(void *context, size_t i)
{
	struct perf_tasks *self = context;
	const struct plan *plan = self->base.plan;
	struct error *err;

	if (plan->target == TARGET_COMMAND)
		return opened_add_task(&self->opened[i], plan, self->threads.at[i].tid, true);
	err = open_whole(&self->opened[i], plan, self->threads.at[i].tid);
	if (err && err->errnum == EACCES && plan->target == TARGET_EVERY_TASK) {
		if (++self->nr_refused == self->threads.n)
			return err;
	} else if (!err || err->errnum != ESRCH) {
		return err;
	}
	opened_deinit(&self->opened[i]);
	error_free(err);
	return NULL;
}

/*
 * Before Linux 6.2, opening a clock moves its leader to another context, and waits for an RCU grace
 * period. Where that is so, the waits for many threads are made to overlap.
 */
static struct error *attach_all(struct perf_tasks *self)
{
	uint64_t start_ns = clock_ns(CLOCK_MONOTONIC);
	bool slow;

	self->opened = mem_new(self->threads.n, struct opened);
	if (!self->threads.n)
		return NULL;
	TRY(attach_thread(self, 0));
	slow = clock_ns(CLOCK_MONOTONIC) - start_ns > SLOW_ATTACH_NS;
	return parallel_for(1, self->threads.n, slow ? ATTACH_THREADS : 1, attach_thread, self);
}

static struct error *count_newcomers(struct perf_tasks *self)
{
	scoped(threads) struct threads now = {};

	self->nr_unsure = 0;
	if (!self->base.plan->request->pids.n)
		return NULL;
	/* A thread inherits early in clone(), and shows in /proc only at its end. */
	usleep(CLONE_US);
	TRY(threads_find(self->base.plan, 0, false, &now));
	vec_for_each(thread, &now)
		self->nr_unsure += !threads_has(&self->threads, thread->tid);
	return NULL;
}

/*
 * A thread that is born while we attach has inherited events or not, depending on whether we had
 * reached its parent, and the kernel does not say which. To attach to it could count it twice, and
 * not to could lose it. So we start over, until none is born.
 */
static struct error *tasks_open(struct source_state *state)
{
	uint64_t deadline_ns = clock_ns(CLOCK_MONOTONIC) + ATTACH_PATIENCE_NS;
	struct perf_tasks *self = self_of(state);

	do {
		tasks_close(state);
		TRY(threads_find(state->plan, state->command, !self->nr_unsure, &self->threads));
		TRY(attach_all(self));
		TRY(count_newcomers(self));
	} while (self->nr_unsure && clock_ns(CLOCK_MONOTONIC) < deadline_ns);
	return NULL;
}

static struct error *tasks_read(struct source_state *state, struct readings *readings)
{
	struct perf_tasks *self = self_of(state);

	for (size_t i = 0; i < self->threads.n; i++) {
		struct thread *thread = &self->threads.at[i];
		size_t subject = NO_INDEX;

		if (state->plan->request->per_thread && self->opened[i].n) {
			thread_refresh(thread);
			subject = readings_subject(readings, SUBJECT_THREAD, thread->comm,
						   thread->tid);
		}
		TRY(opened_read(&self->opened[i], state->plan, subject, readings));
	}
	if (self->nr_unsure)
		plan_touch_source(
			state->plan, SOURCE_PERF, CHARGE_TASKS,
			notices_add(
				&readings->notices, NOTICE_THREADS_MISSED,
				"threads kept starting while hstat attached, and %zu of them may not "
				"be counted; --bpf-counters misses none",
				self->nr_unsure));
	if (self->nr_refused)
		notices_add(&readings->notices, NOTICE_THREADS_REFUSED,
			    "%zu threads of other users are left out: they need CAP_PERFMON",
			    self->nr_refused);
	return NULL;
}

const struct source_ops perf_tasks_source = {
	.size = sizeof(struct perf_tasks),
	.open = tasks_open,
	.read = tasks_read,
	.close = tasks_close,
};
