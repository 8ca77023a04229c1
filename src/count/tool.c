// SPDX-License-Identifier: BSD-2-Clause
/* The back end of duration_time, user_time, system_time and max-rss, and of the readouts. */
#include <errno.h>

#include "count/target/cputime.h"
#include "count/backend.h"
#include "count/readouts.h"
#include "count/target/peak_rss.h"
#include "count/target/tasks.h"
#include "util/clock.h"

/* A task or CPU whose times we follow. */
struct timed {
	pid_t id;
	bool whole_process; /* with the children that it has waited for */
	struct cputime last;
};

struct tool {
	struct backend base;
	struct indexes cputime_counters; /* those of user_time and system_time */
	uint64_t read_at_ns;
	VEC(struct timed) timed; /* the tasks, or the CPUs by their numbers */
	bool had_children;	 /* at the last read */
	struct readouts readouts;
	uint64_t rss_floor;
};

static struct tool *self_of(struct backend *state)
{
	return container_of(state, struct tool, base);
}

static bool times_tasks(const struct plan *plan)
{
	return plan->target == &target_command || plan->target == &target_tasks;
}

/* A process's times take in later threads and children, so --no-inherit goes thread by thread. */
static struct error *choose_tasks(struct tool *self)
{
	const struct plan *plan = self->base.plan;
	scoped(threads) struct threads threads = {};

	if (plan->selection->no_inherit) {
		TRY(threads_find(plan, self->base.command, true, &threads));
		vec_for_each(thread, &threads)
			vec_push(&self->timed, (struct timed){ thread->tid });
		return NULL;
	}
	if (plan->target == &target_command)
		vec_push(&self->timed, (struct timed){ self->base.command, true });

	scoped(named_tasks) struct named_tasks named = named_tasks_find(plan->selection);

	vec_for_each(task, &named)
		vec_push(&self->timed, (struct timed){ task->id, task->whole_process });
	return NULL;
}

static struct error *tool_open(struct backend *state)
{
	struct tool *self = self_of(state);

	vec_for_each(counter, &state->plan->counters) {
		if (counter->method != METHOD_TOOL)
			continue;
		if (tool_is_cpu_time(counter->attr.config))
			vec_push(&self->cputime_counters, counter - state->plan->counters.at);
		if (counter->attr.config == TOOL_MAX_RSS && !state->command)
			return error_new(
				EINVAL, "give one, or leave it out",
				"max-rss is the peak memory of a command that hstat starts");
		if (counter->attr.config == TOOL_MAX_RSS)
			self->rss_floor = peak_rss_floor();
	}
	TRY(readouts_open(&self->readouts, state->plan));
	self->read_at_ns = clock_ns(CLOCK_MONOTONIC);
	return self->cputime_counters.n && times_tasks(state->plan) ? choose_tasks(self) : NULL;
}

/*
 * The kernel adds a child's times to its parent's only when the parent waits for it. So a command's
 * times arrive late, but add up. Under -p they also include what the child used before we attached.
 */
static void note_children(struct tool *self, bool has_any, struct notices *notices)
{
	static const char text[] =
		"user_time and system_time take in a child process only when it has ended; task-clock has it at once";
	bool command = self->base.plan->target == &target_command;

	if (self->had_children && !has_any)
		notice_touch_all(
			notices_add(notices,
				    command ? NOTICE_CHILD_TIME_ARRIVED : NOTICE_CHILD_TIME, text),
			&self->cputime_counters);
	if (has_any)
		notice_touch_all(
			notices_add(notices,
				    command ? NOTICE_CHILD_TIME_PENDING : NOTICE_CHILD_TIME, text),
			&self->cputime_counters);
	self->had_children = has_any;
}

static struct cputime read_tasks(struct tool *self, struct notices *notices)
{
	struct cputime sum = {};
	bool has_any = false;

	vec_for_each(task, &self->timed) {
		struct cputime now;

		has_any |= !self->base.plan->selection->no_inherit &&
			   task_children(task->id, task->whole_process) == SOME_CHILDREN;
		if (task->whole_process && self->base.plan->target == &target_command ?
			    cputime_of_child(task->id, &now) :
			    cputime_of_task(task->id,
					    task->whole_process ? CPUTIME_FAMILY : CPUTIME_THREAD,
					    &now))
			cputime_advance(&task->last, &now, &sum);
		else
			notice_touch_all(
				notices_add(
					notices, NOTICE_TASK_GONE,
					"user_time and system_time lack the end of task %d, which "
					"was gone before they were read; task-clock has all of it",
					task->id),
				&self->cputime_counters);
	}
	note_children(self, has_any, notices);
	return sum;
}

/* Fills @used, which is indexed by CPU number. */
static struct error *read_cpus(struct tool *self, struct cputime *used, size_t n)
{
	scoped_mem struct cputime *now = mem_new(n, struct cputime);

	TRY(cputime_of_cpus(self->base.plan->cpus, now));
	vec_resize(&self->timed, n);
	for (size_t i = 0; i < n; i++) {
		struct cputime *last = &self->timed.at[i].last;

		/* A CPU that has just joined has times from before the run. Skip them. */
		if (!last->user_ns && !last->system_ns)
			*last = now[i];
		cputime_advance(last, &now[i], &used[i]);
	}
	return NULL;
}

static uint64_t time_of(const struct counter *counter, const struct cputime *used)
{
	return counter->attr.config == TOOL_USER ? used->user_ns : used->system_ns;
}

/* The tasks' times are in @used[0], and each CPU's at its number. */
static uint64_t value_of(const struct plan *plan, const struct counter *counter, struct cpu cpu,
			 const struct cputime *used)
{
	if (times_tasks(plan))
		return time_of(counter, used);
	if (!counter_is_one_figure(plan, counter))
		return time_of(counter, &used[cpu.nr]);

	scoped(cpuset) struct cpuset *cpus = event_allowed_cpus(counter->event, plan->cpus);
	uint64_t ns = 0;

	cpuset_for_each(each, cpus)
		ns += time_of(counter, &used[each.nr]);
	return ns;
}

static struct error *tool_read(struct backend *state, struct readings *readings)
{
	struct tool *self = self_of(state);
	const struct plan *plan = state->plan;
	uint64_t span_ns = clock_ns(CLOCK_MONOTONIC) - self->read_at_ns;
	size_t n = cpuset_last(plan->cpus).nr + 1;
	scoped_mem struct cputime *used = mem_new(n, struct cputime);

	self->read_at_ns += span_ns;
	if (self->cputime_counters.n && times_tasks(plan))
		used[0] = read_tasks(self, &readings->notices);
	else if (self->cputime_counters.n)
		TRY(read_cpus(self, used, n));
	vec_for_each(counter, &plan->counters) {
		if (counter->method != METHOD_TOOL || tool_is_readout(counter->attr.config))
			continue;
		cpuset_for_each(cpu, counter->cpus) {
			struct reading reading = { counter - plan->counters.at,
						   cpu,
						   NO_INDEX,
						   span_ns,
						   span_ns,
						   span_ns };

			if (counter->attr.config == TOOL_MAX_RSS)
				reading.raw = peak_rss_read(state->command, self->rss_floor,
							    reading.counter, &readings->notices);
			else if (counter->attr.config != TOOL_DURATION)
				reading.raw = value_of(plan, counter, cpu, used);
			vec_push(&readings->values, reading);
		}
	}
	readouts_read(&self->readouts, plan, span_ns, readings);
	return NULL;
}

static struct error *tool_hotplug(struct backend *state, struct cpu cpu, bool online)
{
	return readouts_refresh(&self_of(state)->readouts, state->plan);
}

static void tool_close(struct backend *state)
{
	readouts_close(&self_of(state)->readouts);
	vec_deinit(&self_of(state)->timed);
	vec_deinit(&self_of(state)->cputime_counters);
}

const struct backend_ops tool_backend = {
	.method = METHOD_TOOL,
	.size = sizeof(struct tool),
	.open = tool_open,
	.read = tool_read,
	.hotplug = tool_hotplug,
	.close = tool_close,
};
