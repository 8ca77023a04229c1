// SPDX-License-Identifier: BSD-2-Clause
/* The plain back end for tasks: events on each thread, which later threads and children inherit. */
#include <errno.h>
#include <sys/epoll.h>

#include "count/perf/descendants.h"
#include "count/perf/detach.h"
#include "count/target/offspring.h"
#include "util/clock.h"

/* How long to keep trying for an attachment during which no thread is born. */
#define ATTACH_PATIENCE_NS (2 * NS_PER_S)
#define THREAD_ATTEMPTS 200
#define CLONE_US 1000
#define READY_AT_ONCE 64

struct perf_tasks {
	struct backend base;
	struct threads threads;
	struct task_groups *groups; /* beside threads */
	struct timing timing;
	struct detach_watch detach;
	/* Rows of tasks learn of later tasks from the log, or without one from the watch. */
	struct task_log *log;
	struct descendants *descendants;
	struct offspring_watch offspring;
	size_t nr_unsure;  /* threads that may have inherited nothing */
	size_t nr_refused; /* with every task as the target, those that we may not count */
};

static struct perf_tasks *self_of(struct backend *state)
{
	return container_of(state, struct perf_tasks, base);
}

static void tasks_close(struct backend *state)
{
	struct perf_tasks *self = self_of(state);

	descendants_free(take_ptr(&self->descendants));
	task_log_close(take_ptr(&self->log));
	for (size_t i = 0; i < self->threads.n; i++)
		task_groups_deinit(&self->groups[i]);
	free(take_ptr(&self->groups));
	vec_deinit(&self->threads);
	timing_deinit(&self->timing);
	detach_watch_deinit(&self->detach);
	offspring_watch_deinit(&self->offspring);
	drop_fd(&state->wakeup_fd);
}

/* A fork between two members' opens leaves a group in pieces, or makes the second fail. */
static struct error *open_whole(struct task_groups *groups, const struct timing *timing, pid_t tid)
{
	for (int attempt = 0; attempt < THREAD_ATTEMPTS; attempt++) {
		struct error *err = task_groups_open(groups, timing, tid, false);

		if (err ? err->errnum != EINVAL || attempt + 1 == THREAD_ATTEMPTS :
			  task_groups_are_whole(groups))
			return err;
		task_groups_deinit(groups);
		error_free(err);
	}
	return error_new(ECHILD, "use --bpf-counters", "task %d forks too often to be attached to",
			 tid);
}

static struct error *attach_thread(struct perf_tasks *self, size_t i)
{
	const struct plan *plan = self->base.plan;
	struct error *err;

	if (plan->target == &target_command)
		return task_groups_open(&self->groups[i], &self->timing, self->threads.at[i].tid,
					true);
	err = open_whole(&self->groups[i], &self->timing, self->threads.at[i].tid);
	if (err && err->errnum == EACCES && plan->target == &target_every_task) {
		if (++self->nr_refused == self->threads.n)
			return err;
	} else if (!err || err->errnum != ESRCH) {
		return err;
	}
	task_groups_deinit(&self->groups[i]);
	error_free(err);
	return NULL;
}

/* It comes before the events, so that no task can inherit those and stay unknown. */
static void watch_later_tasks(struct perf_tasks *self, size_t *spare)
{
	const struct plan *plan = self->base.plan;

	if (plan->selection->own_rows && !plan->selection->no_inherit &&
	    plan->target != &target_every_task)
		self->log = task_log_open(plan, &self->threads, spare);
	if (self->log)
		self->descendants = descendants_new(plan, self->log, &self->threads);
	else
		offspring_watch_init(&self->offspring, plan, &self->threads);
}

/* Off-CPU time would stay in the ancestor's row, and the heir's would seem to have none. */
static bool heirs_get_rows(const struct perf_tasks *self)
{
	return self->log && task_log_takes_totals(self->log) &&
	       !plan_uses(self->base.plan, METHOD_OFF_CPU, NULL);
}

static void follow_heirs(struct perf_tasks *self, size_t i)
{
	struct descriptors events = {};

	heir_list_events(&self->groups[i], &events);
	task_log_follow(self->log, &events);
	vec_deinit(&events);
}

/* Leaves in @spare what the tasks did not take of it. */
static struct error *attach_all(struct perf_tasks *self, size_t *spare)
{
	self->groups = mem_new(self->threads.n, struct task_groups);
	timing_init(&self->timing, self->base.plan, self->threads.n, *spare);
	if (heirs_get_rows(self))
		timing_follow_heirs(&self->timing, self->threads.n, *spare);
	for (size_t i = 0; i < self->threads.n; i++) {
		TRY(attach_thread(self, i));
		if (self->timing.heirs_leave_totals)
			follow_heirs(self, i);
		*spare = excess(*spare, task_groups_descriptors(&self->groups[i]));
	}
	return NULL;
}

static struct error *count_newcomers(struct perf_tasks *self)
{
	scoped(threads) struct threads now = {};

	self->nr_unsure = 0;
	if (!self->base.plan->selection->pids.n)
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
static struct error *tasks_open(struct backend *state)
{
	uint64_t deadline_ns = clock_ns(CLOCK_MONOTONIC) + ATTACH_PATIENCE_NS;
	struct perf_tasks *self = self_of(state);
	size_t spare;

	do {
		tasks_close(state);
		TRY(threads_find(state->plan, state->command, !self->nr_unsure, &self->threads));
		spare = spare_descriptors();
		watch_later_tasks(self, &spare);
		TRY(attach_all(self, &spare));
		TRY(count_newcomers(self));
	} while (self->nr_unsure && clock_ns(CLOCK_MONOTONIC) < deadline_ns);
	state->wakeup_fd = detach_watch_init(&self->detach, state->plan, &self->threads, spare);
	if (self->log)
		task_log_wake(self->log, state->wakeup_fd);
	return NULL;
}

static struct error *catch_up(struct perf_tasks *self)
{
	for (size_t i = 0; i < self->threads.n; i++)
		TRY(task_groups_catch_up(&self->groups[i], &self->timing, self->threads.at[i].tid));
	return NULL;
}

static struct error *tasks_service(struct backend *state)
{
	struct perf_tasks *self = self_of(state);
	struct epoll_event ready[READY_AT_ONCE];

	TRY(catch_up(self));
	detach_watch_look(&self->detach);
	if (!self->log)
		return NULL;
	epoll_wait(state->wakeup_fd, ready, ARRAY_SIZE(ready), 0);
	descendants_update(self->descendants);
	return NULL;
}

static struct error *read_threads(struct perf_tasks *self, struct readings *readings)
{
	const struct plan *plan = self->base.plan;
	scoped_mem size_t *subjects = mem_new(self->threads.n, size_t);
	scoped_mem struct ancestor *ancestors = mem_new(self->threads.n, struct ancestor);
	uint64_t start_ns = clock_ns(CLOCK_MONOTONIC);
	size_t first = readings->values.n;

	for (size_t i = 0; i < self->threads.n; i++) {
		subjects[i] = NO_INDEX;
		if (task_row_target(plan->selection) && task_groups_descriptors(&self->groups[i]))
			subjects[i] = thread_subject(plan, &self->threads.at[i], readings);
		ancestors[i] =
			(struct ancestor){ &self->groups[i], subjects[i], readings->values.n };
		TRY(task_groups_read(&self->groups[i], &self->timing, subjects[i], readings));
		ancestors[i].end = readings->values.n;
	}
	if (self->descendants)
		return descendants_read(self->descendants, &self->timing, ancestors, start_ns,
					readings);
	offspring_watch_report(&self->offspring, plan, subjects, first, readings);
	return NULL;
}

static struct error *tasks_read(struct backend *state, struct readings *readings)
{
	struct perf_tasks *self = self_of(state);

	TRY(catch_up(self));
	TRY(read_threads(self, readings));
	detach_watch_look(&self->detach);
	detach_watch_report(&self->detach, state->plan, &readings->notices);
	if (self->nr_unsure)
		plan_touch_users(
			state->plan, METHOD_PERF, &target_tasks,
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

const struct backend_ops perf_tasks_backend = {
	.method = METHOD_PERF,
	.target = &target_tasks,
	.size = sizeof(struct perf_tasks),
	.open = tasks_open,
	.read = tasks_read,
	.service = tasks_service,
	.close = tasks_close,
};
