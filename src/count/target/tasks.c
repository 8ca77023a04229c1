// SPDX-License-Identifier: BSD-2-Clause
#include "count/target/tasks.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>

#include "util/file.h"

#define PF_EXITING 0x4

static void refresh_name(const struct plan *plan, struct thread *thread)
{
	scoped_mem char *path =
		str_fmt("/proc/%d/task/%d/comm", thread->pid, thread_row_id(plan, thread));
	scoped_fd int fd = open(path, O_RDONLY | O_CLOEXEC);
	char comm[sizeof(thread->comm)];
	ssize_t len = fd < 0 ? -1 : read(fd, comm, sizeof(comm));

	/* A name may hold spaces and newlines of its own; the last byte is the kernel's newline. */
	if (len > 0)
		*(char *)mempcpy(thread->comm, comm, len - 1) = '\0';
}

size_t thread_subject(const struct plan *plan, struct thread *thread, struct readings *readings)
{
	refresh_name(plan, thread);
	return readings_subject(readings, task_row_target(plan->selection), thread->comm,
				thread_row_id(plan, thread));
}

static void add_thread(const struct plan *plan, struct threads *threads, pid_t pid, pid_t tid)
{
	struct thread thread = { .tid = tid, .pid = pid };

	if (task_row_target(plan->selection))
		refresh_name(plan, &thread);
	vec_push(threads, thread);
}

/* The process that a task belongs to. ESRCH if there is no such task. */
static struct error *process_of(pid_t tid, const char *what, pid_t *ret)
{
	scoped_mem char *status = file_value("/proc/%d/status", tid);
	const char *field = status ? strstr(status, "\nTgid:") : NULL;

	if (!status && errno != ENOENT && errno != ESRCH)
		return error_sys(errno, NULL, "cannot read /proc/%d/status", tid);
	if (!field)
		return error_new(ESRCH, "ps -eT lists the processes and their threads",
				 "there is no %s %d", what, tid);
	*ret = (pid_t)strtol(field + strlen("\nTgid:"), NULL, 10);
	return NULL;
}

static struct error *add_process(const struct plan *plan, struct threads *threads, pid_t pid)
{
	scoped_mem char *path = str_fmt("/proc/%d/task", pid);
	scoped(strings) struct strings names = {};
	int tid;

	TRY(dir_list(path, &names));
	vec_for_each(name, &names)
		if (str_to_int(*name, 1, INT_MAX, &tid))
			add_thread(plan, threads, pid, tid);
	return NULL;
}

static struct error *unless_gone(struct error *err, bool must_exist)
{
	if (!err || must_exist || (err->errnum != ESRCH && err->errnum != ENOENT))
		return err;
	error_free(err);
	return NULL;
}

static struct error *add_every_process(const struct plan *plan, struct threads *threads)
{
	scoped(strings) struct strings names = {};
	int pid;

	TRY(dir_list("/proc", &names));
	vec_for_each(name, &names)
		if (str_to_int(*name, 1, INT_MAX, &pid))
			TRY(unless_gone(add_process(plan, threads, pid), false));
	return NULL;
}

static struct error *add_named(const struct plan *plan, struct threads *threads, pid_t id,
			       bool whole_process)
{
	pid_t pid = 0;

	TRY(process_of(id, whole_process ? "process" : "thread", &pid));
	if (whole_process)
		return add_process(plan, threads, pid);
	add_thread(plan, threads, pid, id);
	return NULL;
}

static int by_tid(const void *a, const void *b)
{
	return ((const struct thread *)a)->tid - ((const struct thread *)b)->tid;
}

/* A thread that is named twice is counted once. */
static void sort_threads(struct threads *threads)
{
	size_t kept = 0;

	vec_sort(threads, by_tid);
	vec_for_each(thread, threads)
		if (!kept || thread->tid != threads->at[kept - 1].tid)
			threads->at[kept++] = *thread;
	threads->n = kept;
}

bool threads_has(const struct threads *threads, pid_t tid)
{
	struct thread wanted = { .tid = tid };

	return threads->n && bsearch(&wanted, threads->at, threads->n, sizeof(wanted), by_tid);
}

/* The numbers in another PID namespace's /proc would name other tasks to the kernel. */
static struct error *check_proc(void)
{
	scoped_mem char *ours = str_fmt("%d", getpid());
	char self[16] = "";

	if (readlink("/proc/self", self, sizeof(self) - 1) > 0 && str_equal(self, ours))
		return NULL;
	return error_new(EXDEV, "mount -t proc proc /proc, or use unshare --mount-proc",
			 "/proc is not that of hstat's PID namespace");
}

struct error *threads_find(const struct plan *plan, pid_t command, bool must_exist,
			   struct threads *ret)
{
	scoped(threads) struct threads threads = {};

	if (plan->target == &target_command)
		add_thread(plan, &threads, command, command);
	else
		TRY(check_proc());
	if (plan->target == &target_every_task)
		TRY(add_every_process(plan, &threads));
	vec_for_each(pid, &plan->selection->pids)
		TRY(unless_gone(add_named(plan, &threads, *pid, true), must_exist));
	vec_for_each(tid, &plan->selection->tids)
		TRY(unless_gone(add_named(plan, &threads, *tid, false), must_exist));
	sort_threads(&threads);
	*ret = threads;
	threads = (struct threads){};
	return NULL;
}

struct named_tasks named_tasks_find(const struct selection *selection)
{
	scoped(indexes) struct indexes processes = {};
	scoped(indexes) struct indexes threads = {};
	struct named_tasks tasks = {};

	vec_for_each(id, &selection->pids) {
		pid_t pid = *id;

		error_free(process_of(*id, "process", &pid));
		if (indexes_find(&processes, pid) == NO_INDEX)
			vec_push(&tasks, (struct named_task){ *id, true });
		vec_push(&processes, pid);
	}
	vec_for_each(id, &selection->tids) {
		pid_t pid = *id;

		error_free(process_of(*id, "thread", &pid));
		if (indexes_find(&processes, pid) == NO_INDEX &&
		    indexes_find(&threads, *id) == NO_INDEX)
			vec_push(&tasks, (struct named_task){ *id, false });
		vec_push(&threads, *id);
	}
	return tasks;
}

bool task_is_alive(pid_t tid)
{
	uint64_t fields[STAT_FLAGS + 1];
	struct error *foreign = check_proc();
	bool alive = !foreign && task_stat(tid, false, fields, ARRAY_SIZE(fields)) &&
		     !(fields[STAT_FLAGS] & PF_EXITING);

	error_free(foreign);
	return alive;
}

enum children task_children(pid_t id, bool whole_process)
{
	scoped_mem char *path = str_fmt("/proc/%d/task", id);
	scoped(strings) struct strings tids = {};
	enum children answer = UNKNOWN_CHILDREN;

	if (whole_process)
		error_free(dir_list(path, &tids));
	else
		strings_addf(&tids, "%d", id);
	vec_for_each(tid, &tids) {
		scoped_mem char *children = file_value("%s/%s/children", path, *tid);

		if (children && *children)
			return SOME_CHILDREN;
		if (children)
			answer = NO_CHILDREN;
	}
	return answer;
}

bool task_stat(pid_t id, bool whole_process, uint64_t *fields, size_t n)
{
	scoped_mem char *stat = whole_process ? file_value("/proc/%d/stat", id) :
						file_value("/proc/%d/task/%d/stat", id, id);
	/* The name before the state may hold any byte. */
	char *name_end = stat ? strrchr(stat, ')') : NULL;

	if (!name_end || !name_end[1])
		return false;
	str_to_numbers(name_end + 2, fields, n);
	return true;
}
