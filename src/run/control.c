// SPDX-License-Identifier: BSD-2-Clause
#include "run/control.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <sys/stat.h>

#include "util/str.h"

#define SPEC_HINT "--control takes fifo:CTL[,ACK] or fd:CTL[,ACK]"

struct control {
	int in, ack;
	char received[PIPE_BUF];
	size_t taken, nr_received;
	char line[CONTROL_LINE_LIMIT + 1];
	size_t len;
};

DEFINE_SCOPED(control, struct control *, control_close)

/* For reading and writing, so that the other side may come and go. */
static struct error *open_fifo(const char *path, int access, int *ret)
{
	scoped_mem char *shown = str_excerpt(path);
	struct stat about;

	if (stat(path, &about) == 0 && !S_ISFIFO(about.st_mode))
		return error_new(EINVAL, "make one with mkfifo", "'%s' is not a FIFO", shown);
	*ret = open(path, O_RDWR | O_NONBLOCK | O_CLOEXEC);
	if (*ret >= 0)
		return NULL;
	return error_sys(errno, errno == ENOENT ? "make it with mkfifo" : NULL,
			 "cannot open the FIFO '%s'", shown);
}

static struct error *copy_fd(const char *number, int access, int *ret)
{
	scoped_mem char *shown = str_excerpt(number);
	int fd;

	if (!str_to_int(number, 0, INT_MAX, &fd))
		return error_new(EINVAL, SPEC_HINT, "'%s' is not a descriptor", shown);

	int mode = fcntl(fd, F_GETFL) & O_ACCMODE;

	/* One that closes on exec cannot have been inherited, so it is hstat's own. */
	if (fcntl(fd, F_GETFD) != 0 || (mode != O_RDWR && mode != access))
		return error_new(EBADF, "open it in the shell: exec 9<>FIFO",
				 "descriptor %d is not open for %s", fd,
				 access == O_RDONLY ? "reading" : "writing");
	*ret = fcntl(fd, F_DUPFD_CLOEXEC, 0);
	return *ret < 0 ? error_sys(errno, NULL, "cannot copy descriptor %d", fd) : NULL;
}

static bool same_fifo(int a, int b)
{
	struct stat first, second;

	return fstat(a, &first) == 0 && fstat(b, &second) == 0 && S_ISFIFO(first.st_mode) &&
	       first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

struct error *control_open(const char *spec, struct control **ret)
{
	const char *fifos = str_after(spec, "fifo:");
	const char *list = fifos ?: str_after(spec, "fd:");
	__auto_type open_end = fifos ? open_fifo : copy_fd;
	scoped(strings) struct strings ends = { 0 };
	scoped(control) struct control *control = mem_new(1, struct control);

	control->in = control->ack = -1;
	if (list)
		strings_split(&ends, list, ',');
	if (ends.n < 1 || ends.n > 2) {
		scoped_mem char *shown = str_excerpt(spec);

		return error_new(EINVAL, SPEC_HINT, "'%s' names no control channel", shown);
	}
	TRY(open_end(ends.at[0], O_RDONLY, &control->in));
	if (ends.n == 2 && *ends.at[1])
		TRY(open_end(ends.at[1], O_WRONLY, &control->ack));
	if (control->ack >= 0 && same_fifo(control->in, control->ack))
		return error_new(EINVAL, "hstat would read its own acks: give it two",
				 "commands and acks share one FIFO");
	*ret = take_ptr(&control);
	return NULL;
}

void control_close(struct control *control)
{
	if (!control)
		return;
	drop_fd(&control->in);
	drop_fd(&control->ack);
	free(control);
}

int control_fd(const struct control *control)
{
	return control ? control->in : -1;
}

struct error *control_receive(struct control *control)
{
	ssize_t got = read(control->in, control->received, sizeof(control->received));

	if (got < 0)
		return errno == EAGAIN ? NULL : error_sys(errno, NULL, "cannot read --control");
	if (got == 0) {
		drop_fd(&control->in);
		control->received[got++] = '\n';
	}
	control->taken = 0;
	control->nr_received = got;
	return NULL;
}

char *control_next(struct control *control)
{
	while (control->taken < control->nr_received) {
		char byte = control->received[control->taken++];

		if (byte && byte != '\n') {
			if (control->len < CONTROL_LINE_LIMIT)
				control->line[control->len++] = byte;
			continue;
		}
		control->line[control->len] = '\0';
		control->len = 0;

		char *line = str_trim(control->line);

		if (*line)
			return line;
	}
	return NULL;
}

bool control_ack(const struct control *control)
{
	/* perf sends the NUL too, and its clients read five bytes. */
	static const char ack[] = "ack\n";
	struct pollfd room = { .fd = control->ack, .events = POLLOUT };

	return control->ack < 0 ||
	       (poll(&room, 1, 0) == 1 && write(control->ack, ack, sizeof(ack)) == sizeof(ack));
}
