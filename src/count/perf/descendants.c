// SPDX-License-Identifier: BSD-2-Clause
#include "count/perf/descendants.h"

#include <sys/param.h>

#include "count/target/offspring.h"
#include "util/clock.h"

struct task {
	pid_t pid, tid;
	char comm[16];
	size_t ancestor;   /* in the threads */
	uint64_t birth;	   /* of its row; 0 if that is its ancestor's */
	uint64_t ended_ns; /* 0 while it lives */
	bool was_read;	   /* Some of its counts have gone to its ancestor's row. */
	size_t nr_totals;
	VEC(struct totals) totals; /* by event */
};

struct descendants {
	const struct plan *plan;
	struct task_log *log;
	size_t nr_threads;
	VEC(struct task) tasks; /* the threads, and then the others in the order of birth */
	struct lookup by_tid;
	bool lost_track; /* Some task may be unknown, and nothing tells when that ends. */
};

static void add_task(struct descendants *self, struct task task)
{
	lookup_remove(&self->by_tid, &task.tid, sizeof(task.tid));
	lookup_add(&self->by_tid, &task.tid, sizeof(task.tid), self->tasks.n);
	vec_push(&self->tasks, task);
}

struct descendants *descendants_new(const struct plan *plan, struct task_log *log,
				    const struct threads *threads)
{
	struct descendants *self = mem_new(1, struct descendants);

	*self = (struct descendants){ plan, log, threads->n };
	vec_for_each(thread, threads) {
		struct task task = { thread->pid, thread->tid, .ancestor = self->tasks.n };

		memcpy(task.comm, thread->comm, sizeof(task.comm));
		add_task(self, task);
	}
	return self;
}

void descendants_free(struct descendants *self)
{
	if (!self)
		return;
	vec_for_each(task, &self->tasks)
		vec_deinit(&task->totals);
	vec_deinit(&self->tasks);
	lookup_deinit(&self->by_tid);
	free(self);
}

static struct task *find_task(const struct descendants *self, pid_t tid)
{
	size_t index = lookup_get(&self->by_tid, &tid, sizeof(tid));

	return index == NO_INDEX ? NULL : &self->tasks.at[index];
}

static void take_birth(struct descendants *self, const struct task_record *record)
{
	const struct task *parent = find_task(self, record->parent_tid);
	struct task task = { record->pid, record->tid, .birth = record->time_ns };

	if (!parent) {
		self->lost_track = true;
		return;
	}
	task.ancestor = parent->ancestor;
	memcpy(task.comm, parent->comm, sizeof(task.comm));
	if (self->plan->selection->per_process && task.pid == parent->pid)
		task.birth = parent->birth;
	add_task(self, task);
}

static void take_record(void *context, const struct task_record *record)
{
	struct descendants *self = context;
	struct task *task = find_task(self, record->tid);

	if (record->news == TASK_BORN) {
		take_birth(self, record);
	} else if (task && record->news == TASK_RENAMED) {
		memcpy(task->comm, record->comm, sizeof(task->comm));
	} else if (task && record->news == TASK_ENDED) {
		task->ended_ns = task->ended_ns ?: record->time_ns;
	} else if (task) {
		vec_resize(&task->totals, MAX(task->totals.n, record->event + 1));
		task->totals.at[record->event] = record->totals;
		task->nr_totals++;
	}
}

void descendants_update(struct descendants *self)
{
	self->lost_track |= !task_log_read(self->log, take_record, self);
}

static struct subject subject_of(const struct descendants *self, struct task *task)
{
	const struct selection *selection = self->plan->selection;

	return (struct subject){ task_row_target(selection), task->comm,
				 selection->per_process ? task->pid : task->tid, task->birth };
}

static void take_out(struct readings *readings, const struct ancestor *ancestor,
		     const struct reading *part)
{
	for (size_t i = ancestor->first; i < ancestor->end; i++) {
		struct reading *whole = &readings->values.at[i];

		if (whole->counter != part->counter || whole->cpu.nr != part->cpu.nr)
			continue;
		whole->raw = excess(whole->raw, part->raw);
		whole->running_ns = excess(whole->running_ns, part->running_ns);
		whole->enabled_ns =
			MAX(excess(whole->enabled_ns, part->enabled_ns), whole->running_ns);
	}
}

/* A process is born before its other threads, so it has named their row. */
static struct error *give_own_row(const struct descendants *self, struct task *task,
				  struct timing *timing, const struct ancestor *ancestor,
				  struct readings *readings)
{
	struct subject subject = subject_of(self, task);
	size_t row = readings_find_subject(readings, &subject), first = readings->values.n;

	if (row == NO_INDEX)
		row = readings_add_subject(readings, &subject);
	TRY(heir_read(ancestor->groups, timing, task->totals.at, row, readings));
	for (size_t i = first; i < readings->values.n; i++)
		take_out(readings, ancestor, &readings->values.at[i]);
	return NULL;
}

static bool had_ended(const struct task *task, uint64_t read_ns)
{
	return task->ended_ns && task->ended_ns < read_ns;
}

static bool is_known_in_full(const struct task *task, const struct ancestor *ancestor,
			     uint64_t read_ns)
{
	return had_ended(task, read_ns) && !task->was_read && task->nr_totals &&
	       task->nr_totals == task->totals.n &&
	       task->nr_totals == heir_nr_events(ancestor->groups);
}

static void mark_row(const struct descendants *self, size_t row, struct readings *readings)
{
	if (row == NO_INDEX)
		return;

	struct notice *notice = offspring_notice(self->plan, &readings->notices);

	plan_touch_users(self->plan, METHOD_PERF, &target_tasks, notice);
	notice_name_subject(notice, &readings->subjects.at[row]);
}

static void forget_ended(struct descendants *self, uint64_t read_ns)
{
	__auto_type old = self->tasks;

	self->tasks = (typeof(self->tasks)){};
	lookup_deinit(&self->by_tid);
	vec_for_each(task, &old) {
		if (task >= old.at + self->nr_threads && had_ended(task, read_ns))
			vec_deinit(&task->totals);
		else
			add_task(self, *task);
	}
	vec_deinit(&old);
}

struct error *descendants_read(struct descendants *self, struct timing *timing,
			       const struct ancestor *ancestors, uint64_t read_ns,
			       struct readings *readings)
{
	scoped_mem bool *is_shared = mem_new(self->nr_threads, bool);

	descendants_update(self);
	vec_for_each(task, &self->tasks) {
		if (task->birth && is_known_in_full(task, &ancestors[task->ancestor], read_ns))
			TRY(give_own_row(self, task, timing, &ancestors[task->ancestor], readings));
		else if (task->birth)
			is_shared[task->ancestor] = task->was_read = true;
	}
	/* A process whose other threads got a row lacks the work of these. */
	vec_for_each(task, &self->tasks) {
		struct subject subject = subject_of(self, task);

		if (task->was_read)
			mark_row(self, readings_find_subject(readings, &subject), readings);
	}
	for (size_t i = 0; i < self->nr_threads; i++)
		if (is_shared[i] || self->lost_track)
			mark_row(self, ancestors[i].subject, readings);
	forget_ended(self, read_ns);
	return NULL;
}
