// SPDX-License-Identifier: BSD-2-Clause
#include "count/perf/detach.h"

#include <sys/epoll.h>

#include "plan/readings.h"

/* When another thread execs, it takes over the number of the first, which then seems detached. */
static bool can_tell(const struct plan *plan, const struct threads *threads,
		     const struct thread *thread)
{
	if (plan->target == &target_every_task)
		return false;
	if (!plan->selection->pids.n)
		return true;
	vec_for_each(other, threads)
		if (other != thread && other->pid == thread->pid)
			return false;
	return true;
}

int detach_watch_init(struct detach_watch *watch, const struct plan *plan,
		      const struct threads *threads, size_t descriptors)
{
	int epoll = descriptors > 1 ? epoll_create1(EPOLL_CLOEXEC) : -1;

	vec_for_each(thread, threads) {
		struct followed_task task = { thread->tid, thread_row_id(plan, thread) };

		if (epoll < 0 || watch->n + 1 >= descriptors || !can_tell(plan, threads, thread) ||
		    !lifeline_open(&task.line, task.tid, !plan->selection->no_inherit))
			continue;
		epoll_ctl(epoll, EPOLL_CTL_ADD, task.line.fd, &(struct epoll_event){});
		vec_push(watch, task);
	}
	return epoll;
}

void detach_watch_look(struct detach_watch *watch)
{
	vec_for_each(task, watch) {
		if (!task->line.page || !lifeline_is_cut(&task->line))
			continue;
		task->detached = task_is_alive(task->tid);
		lifeline_close(&task->line);
	}
}

void detach_watch_report(const struct detach_watch *watch, const struct plan *plan,
			 struct notices *notices)
{
	vec_for_each(task, watch) {
		scoped_mem char *who = NULL;
		struct notice *notice;

		if (!task->detached)
			continue;
		who = plan->target == &target_command ? str_dup("the command") :
							str_fmt("task %d", task->tid);
		notice = notices_add(
			notices, NOTICE_DETACHED,
			"the kernel stopped counting %s when it ran a setuid, setgid or unreadable program; start hstat as that program's user",
			who);
		plan_touch_users(plan, METHOD_PERF, &target_tasks, notice);
		if (task_row_target(plan->selection))
			notice_name_subject(notice,
					    &(struct subject){ &target_tasks, .id = task->row_id });
	}
}

void detach_watch_deinit(struct detach_watch *watch)
{
	vec_for_each(task, watch)
		lifeline_close(&task->line);
	vec_deinit(watch);
}
