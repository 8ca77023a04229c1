// SPDX-License-Identifier: BSD-2-Clause
#include "count/target/task_ends.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/syscall.h>

#include "count/target/tasks.h"

#define POLL_MS 20

static struct error *add(struct task_ends *ends, pid_t pid, bool whole)
{
	/* A pidfd is for a whole process, and only its first thread's id gets one. */
	int fd = whole ? (int)syscall(SYS_pidfd_open, pid, 0) : -1;
	bool polled = fd < 0;

	if (polled) {
		scoped_mem char *path = str_fmt("/proc/%d/task/%d/stat", pid, pid);

		fd = open(path, O_RDONLY | O_CLOEXEC);
	}
	if (fd < 0 && errno != ENOENT && errno != ESRCH)
		return error_sys(errno, NULL, "cannot watch task %d", pid);
	if (fd < 0)
		return NULL;
	vec_push(ends, (struct awaited_task){ fd, polled, whole });
	/* tgkill() finds only a process's first thread, which keeps its number in an exec. */
	if (!whole && tgkill(pid, pid, 0) && errno == ESRCH)
		lifeline_open(&ends->at[ends->n - 1].line, pid, false);
	return NULL;
}

struct error *task_ends_init(struct task_ends *ends, const struct selection *selection)
{
	vec_for_each(pid, &selection->pids)
		TRY(add(ends, *pid, true));
	vec_for_each(tid, &selection->tids)
		TRY(add(ends, *tid, false));
	return NULL;
}

static void task_close(struct awaited_task *task)
{
	lifeline_close(&task->line);
	close(task->fd);
}

void task_ends_deinit(struct task_ends *ends)
{
	vec_for_each(task, ends)
		task_close(task);
	vec_deinit(ends);
}

static bool has_ended(const struct awaited_task *task)
{
	uint64_t fields[STAT_NUM_THREADS + 1];
	char stat[512] = "";

	if (!task->polled)
		return poll(&(struct pollfd){ .fd = task->fd, .events = POLLIN }, 1, 0) == 1;
	/* A thread that execs takes over the number of its process, and keeps its events. */
	if (task->line.page && !lifeline_is_cut(&task->line))
		return false;
	if (pread(task->fd, stat, sizeof(stat) - 1, 0) < 0)
		return errno == ESRCH;

	/* The name before the state may hold any byte. */
	char *name_end = strrchr(stat, ')');

	if (!name_end || !(str_after(name_end, ") Z") || str_after(name_end, ") X")))
		return false;
	/* A process whose first thread has ended shows as a zombie, while the others run on. */
	str_to_numbers(name_end + 2, fields, ARRAY_SIZE(fields));
	return !task->whole || fields[STAT_NUM_THREADS] <= 1;
}

bool task_ends_reached(struct task_ends *ends)
{
	while (ends->n && has_ended(&ends->at[ends->n - 1]))
		task_close(&ends->at[--ends->n]);
	return !ends->n;
}

int task_ends_fd(const struct task_ends *ends)
{
	return ends->n && !ends->at[ends->n - 1].polled ? ends->at[ends->n - 1].fd : -1;
}

int task_ends_timeout_ms(const struct task_ends *ends)
{
	return ends->n && task_ends_fd(ends) < 0 ? POLL_MS : -1;
}
