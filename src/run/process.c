// SPDX-License-Identifier: BSD-2-Clause
#include "run/process.h"

#include <errno.h>
#include <sys/signalfd.h>

#include "run/file_limit.h"

static const struct handled_signal {
	int nr;
	bool stops;
	bool is_for_command; /* The command is sent it too. */
	bool has_key;	     /* A terminal sends it, to every process of the foreground job. */
	bool may_be_ignored; /* If it was ignored at the start, as under nohup, it stays so. */
} handled_signals[] = {
	{ SIGINT, .stops = true, .has_key = true },
	{ SIGALRM, .stops = true },
	{ SIGABRT, .stops = true },
	{ SIGTERM, .stops = true, .is_for_command = true },
	{ SIGQUIT, .stops = true, .is_for_command = true, .has_key = true },
	{ SIGHUP, .stops = true, .is_for_command = true, .may_be_ignored = true },
	{ SIGUSR1, .stops = true, .is_for_command = true, .may_be_ignored = true },
	{ SIGUSR2, .stops = true, .is_for_command = true, .may_be_ignored = true },
	{ SIGCHLD },
	/* While these are blocked, the write that raised them fails, and can be reported. */
	{ SIGPIPE },
	{ SIGXFSZ },
};

static bool is_ignored(int nr)
{
	struct sigaction action;

	return !sigaction(nr, NULL, &action) && action.sa_handler == SIG_IGN;
}

static void do_nothing(int nr)
{
}

/* An exec resets a signal that is caught, but would hand on one that is ignored or blocked. */
void process_survive_failed_writes(void)
{
	const struct sigaction catch = { .sa_handler = do_nothing, .sa_flags = SA_RESTART };

	if (!is_ignored(SIGPIPE))
		sigaction(SIGPIPE, &catch, NULL);
	if (!is_ignored(SIGXFSZ))
		sigaction(SIGXFSZ, &catch, NULL);
}

struct error *process_open(struct process *process)
{
	sigset_t handled;

	sigemptyset(&handled);
	for (size_t i = 0; i < ARRAY_SIZE(handled_signals); i++)
		if (!handled_signals[i].may_be_ignored || !is_ignored(handled_signals[i].nr))
			sigaddset(&handled, handled_signals[i].nr);
	process->files = file_limit_lift();
	/* A blocked signal arrives even if it is ignored, as SIGINT is in a background job. */
	sigprocmask(SIG_BLOCK, &handled, &process->mask);
	/* An ignored SIGCHLD would have the kernel reap the command, and its status with it. */
	sigaction(SIGCHLD, &(struct sigaction){ .sa_handler = SIG_DFL }, &process->on_child);
	process->signal_fd = signalfd(-1, &handled, SFD_CLOEXEC | SFD_NONBLOCK);
	if (process->signal_fd >= 0)
		return NULL;

	int errnum = errno;

	process_restore(process);
	return error_sys(errnum, NULL, "cannot watch for signals");
}

int process_close(struct process *process)
{
	struct stop_signal late = { 0 };

	while (process_next_stop(process, &late))
		continue;
	drop_fd(&process->signal_fd);
	process_restore(process);
	return late.nr;
}

void process_restore(const struct process *process)
{
	setrlimit(RLIMIT_NOFILE, &process->files);
	sigaction(SIGCHLD, &process->on_child, NULL);
	sigprocmask(SIG_SETMASK, &process->mask, NULL);
}

static const struct handled_signal *find_stop(int nr)
{
	for (size_t i = 0; i < ARRAY_SIZE(handled_signals); i++)
		if (handled_signals[i].nr == nr && handled_signals[i].stops)
			return &handled_signals[i];
	return NULL;
}

bool process_next_stop(const struct process *process, struct stop_signal *ret)
{
	struct signalfd_siginfo info;

	while (read(process->signal_fd, &info, sizeof(info)) == sizeof(info)) {
		const struct handled_signal *stop = find_stop(info.ssi_signo);

		if (!stop)
			continue;
		ret->nr = stop->nr;
		ret->from_terminal = stop->has_key && info.ssi_code == SI_KERNEL;
		ret->pass_on = stop->is_for_command && !ret->from_terminal;
		return true;
	}
	return false;
}
