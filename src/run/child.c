// SPDX-License-Identifier: BSD-2-Clause
#include "run/child.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include "util/exit.h"
#include "util/str.h"

#define VARIABLE_SIZE 256

static bool redirect(const struct child_options *options)
{
	if (options->silent) {
		int null = open("/dev/null", O_RDWR | O_CLOEXEC);

		return null >= 0 && dup2(null, STDIN_FILENO) >= 0 && dup2(null, STDOUT_FILENO) >= 0;
	}
	return !options->stdout_to_stderr || dup2(STDERR_FILENO, STDOUT_FILENO) >= 0;
}

/*
 * The child waits for a variable on its socket, which is empty if it needs none. If its exec fails,
 * it sends the errno back.
 */
static _Noreturn void become(const struct child_options *options, const struct process *process,
			     int gate)
{
	int errnum = redirect(options) ? 0 : errno;
	char variable[VARIABLE_SIZE] = "";

	/* They are set before the counters start, and by no program, so that they add no counts. */
	for (size_t i = 0; options->variables && i < options->variables->n; i++)
		if (putenv(options->variables->at[i]))
			errnum = errno;
	if (recv(gate, variable, sizeof(variable) - 1, 0) < 1)
		_exit(EXIT_OWN_FAILURE);
	if (*variable && putenv(variable))
		errnum = errno;
	process_restore(process);
	if (!errnum) {
		execvp(options->argv[0], options->argv);
		errnum = errno;
	}
	send(gate, &errnum, sizeof(errnum), MSG_NOSIGNAL);
	_exit(errnum == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN);
}

static struct error *pin(pid_t pid, const struct cpuset *cpus)
{
	int room = cpuset_last(cpus).nr + 1;
	size_t size = CPU_ALLOC_SIZE(room);
	scoped_mem cpu_set_t *mask = (cpu_set_t *)mem_new(size, char);
	scoped_mem char *list = cpuset_format(cpus);

	cpuset_for_each(cpu, cpus)
		CPU_SET_S(cpu.nr, size, mask);
	if (sched_setaffinity(pid, size, mask) == 0)
		return NULL;
	return error_sys(errno, "they may be outside this cgroup's cpuset",
			 "cannot pin the command to CPUs '%s'", list);
}

struct error *child_hold(struct child *child, const struct child_options *options,
			 const struct process *process)
{
	int pair[2];

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, pair) < 0)
		return error_sys(errno, NULL, "cannot make a socket pair");

	scoped_fd int ours = pair[0];
	scoped_fd int theirs = pair[1];
	pid_t pid = fork();

	if (pid < 0)
		return error_sys(errno, "see 'ulimit -u', and this cgroup's pids.max",
				 "cannot fork");
	if (pid == 0) {
		close(ours);
		become(options, process, theirs);
	}
	*child = (struct child){
		.pid = pid, .held = true, .gate = take_fd(&ours), .name = options->argv[0]
	};
	return options->pin ? pin(pid, options->pin) : NULL;
}

struct error *child_release(struct child *child, const char *variable)
{
	/* A child that was killed while it waited gives EPIPE; its exit status will say so. */
	if (send(child->gate, variable, strlen(variable) + 1, MSG_NOSIGNAL) < 0 && errno != EPIPE)
		return error_sys(errno, NULL, "cannot start the command");
	child->held = false;
	return NULL;
}

void child_signal(const struct child *child, int nr)
{
	if (!child->pid)
		return;
	kill(child->pid, nr);
	kill(child->pid, SIGCONT);
}

bool child_has_ended(const struct child *child)
{
	siginfo_t info = { 0 };

	return waitid(P_PID, child->pid, &info, WEXITED | WNOHANG | WNOWAIT) < 0 || info.si_pid;
}

struct ending child_reap(struct child *child)
{
	struct ending ending = { .status = EXIT_OWN_FAILURE };
	int status;

	if (child->held)
		kill(child->pid, SIGKILL);
	if (waitpid(child->pid, &status, 0) == child->pid) {
		ending.signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
		ending.status =
			ending.signal ? EXIT_SIGNAL_BASE + ending.signal : WEXITSTATUS(status);
	}
	recv(child->gate, &ending.errnum, sizeof(ending.errnum), MSG_DONTWAIT);
	child_abandon(child);
	return ending;
}

void child_abandon(struct child *child)
{
	drop_fd(&child->gate);
	child->pid = 0;
}

static const char *exec_hint(const char *name, int errnum)
{
	if (errnum == ENOENT && strpbrk(name, " |;<>"))
		return "hstat starts no shell: use sh -c '...'";
	if (errnum == ENOENT)
		return strchr(name, '/') ? "check the path, and the interpreter if it is a script" :
					   "check the spelling, and PATH";
	return errnum == EACCES ? "check that it is a file, and executable" : NULL;
}

struct error *child_exec_error(const struct child *child, struct ending ending)
{
	if (!ending.errnum)
		return NULL;

	scoped_mem char *name = str_excerpt(child->name);

	return error_sys(ending.errnum, exec_hint(child->name, ending.errnum), "cannot run '%s'",
			 name);
}
