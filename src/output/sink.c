// SPDX-License-Identifier: BSD-2-Clause
#include "output/sink.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <poll.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/stat.h>

#include "util/file.h"

static struct error *open_file(struct sink *sink, struct destination where)
{
	int how = where.append ? O_APPEND : 0;
	struct stat file;

	sink->name = str_dup(where.path);
	sink->fd = open(where.path, O_WRONLY | O_CREAT | O_CLOEXEC | O_NOCTTY | how, 0666);
	if (sink->fd < 0)
		return error_sys(errno, "name a file that you can write to", "cannot open %s",
				 where.path);
	sink->owns_fd = true;
	sink->has_old_text =
		!where.append && !fstat(sink->fd, &file) && S_ISREG(file.st_mode) && file.st_size;
	return NULL;
}

/*
 * The name to replace, or NULL for what can only be written to: a device, a pipe, a link to a file
 * that has no name. A link is followed once, now: /dev/stdout leads nowhere after one replacement.
 */
static char *replaceable_name(const char *path)
{
	struct stat file;

	if (!stat(path, &file))
		return S_ISREG(file.st_mode) ? realpath(path, NULL) : NULL;
	if (errno != ENOENT || !*path || str_ends_with(path, "/"))
		return NULL;
	if (lstat(path, &file))
		return str_dup(path);
	/* A link to a file that is not there yet. */
	drop_fd(&(int){ open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0666) });
	return realpath(path, NULL);
}

/* The old file stays until there is a new one, so only look whether one can be made beside it. */
static struct error *prepare_replace(struct sink *sink)
{
	scoped_mem char *copy = str_dup(sink->name);

	sink->fd = -1;
	sink->replace = true;
	if (faccessat(AT_FDCWD, dirname(copy), W_OK | X_OK, AT_EACCESS))
		return error_sys(errno,
				 "the file is replaced whole, so its folder must be writable",
				 "cannot write %s", sink->name);
	return NULL;
}

static struct error *adopt_fd(struct sink *sink, int fd)
{
	int flags = fcntl(fd, F_GETFL);

	sink->name = fd == STDOUT_FILENO ? str_dup("standard output") :
		     fd == STDERR_FILENO ? str_dup("standard error") :
					   str_fmt("descriptor %d", fd);
	sink->fd = fd;
	if (flags < 0 || (flags & O_ACCMODE) == O_RDONLY)
		return error_new(EBADF, "redirect it in the shell, or name a file with -o",
				 "%s is not open for writing", sink->name);
	return NULL;
}

static bool wants_colour(void)
{
	const char *refusal = getenv("NO_COLOR");

	return !(refusal && *refusal) && !str_equal(getenv("TERM"), "dumb");
}

static void sink_free(struct sink *sink)
{
	buffer_deinit(&sink->text);
	free(sink->name);
	free(sink);
}

struct error *sink_open(struct destination where, struct sink **ret)
{
	struct sink *sink = mem_new(1, struct sink);
	struct error *err;
	struct stat file;

	if (where.path && where.replace)
		sink->name = replaceable_name(where.path);
	if (!where.path)
		err = adopt_fd(sink, where.fd);
	else if (sink->name)
		err = prepare_replace(sink);
	else
		err = open_file(sink, where);
	if (err) {
		sink_free(sink);
		return err;
	}
	sink->terminal = !sink->replace && isatty(sink->fd);
	sink->text.colour = sink->terminal && wants_colour();
	sink->had_text = where.append && !fstat(sink->fd, &file) && file.st_size;
	*ret = sink;
	return NULL;
}

static struct error *write_text(const struct sink *sink)
{
	if (sink->replace)
		return file_replace(sink->name, sink->text.at, sink->text.n);
	for (size_t done = 0; done < sink->text.n;) {
		ssize_t len = write(sink->fd, sink->text.at + done, sink->text.n - done);

		if (len >= 0)
			done += len;
		else if (errno == EAGAIN) /* whoever shares the descriptor made it non-blocking */
			poll(&(struct pollfd){ .fd = sink->fd, .events = POLLOUT }, 1, -1);
		else if (errno != EINTR)
			return error_sys(errno, "the output is incomplete", "cannot write to %s",
					 sink->name);
	}
	return NULL;
}

struct error *sink_flush(struct sink *sink)
{
	sigset_t fatal, before;
	struct error *err;

	if (sink->has_old_text && ftruncate(sink->fd, 0))
		return error_sys(errno, "name a file that you can write to", "cannot empty %s",
				 sink->name);
	sink->has_old_text = false;
	if (!sink->text.n)
		return NULL;
	/* They are blocked only for this write, so that the command does not inherit that. */
	sigemptyset(&fatal);
	sigaddset(&fatal, SIGPIPE);
	sigaddset(&fatal, SIGXFSZ);
	sigprocmask(SIG_BLOCK, &fatal, &before);
	err = write_text(sink);
	if (err)
		sigtimedwait(&fatal, NULL, &(struct timespec){});
	sigprocmask(SIG_SETMASK, &before, NULL);
	sink->text.n = 0;
	return err;
}

struct error *sink_close(struct sink *sink)
{
	struct error *err;

	if (!sink)
		return NULL;
	err = sink->text.n ? sink_flush(sink) : NULL;
	/* NFS reports a full disk only now. */
	if (sink->owns_fd && close(sink->fd) && !err)
		err = error_sys(errno, "the output is incomplete", "cannot write to %s",
				sink->name);
	sink_free(sink);
	return err;
}

struct error *sink_to_stderr(const struct buffer *text)
{
	struct sink sink = { .text = *text,
			     .name = (char[]){ "standard error" },
			     .fd = STDERR_FILENO };

	return sink_flush(&sink);
}

size_t sink_columns(const struct sink *sink)
{
	struct winsize size;

	if (!sink->terminal)
		return 0;
	/* A serial line does not know its size. */
	return !ioctl(sink->fd, TIOCGWINSZ, &size) && size.ws_col ? size.ws_col : 80;
}
