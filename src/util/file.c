// SPDX-License-Identifier: BSD-2-Clause
#include "util/file.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>

enum {
	CHUNK_BYTES = 4096,
	VALUE_LIMIT = 1 << 20
};

/* Returns 0 or an errno. Files in /proc and /sys do not know their size, so read to the end. */
static int read_all(const char *path, size_t limit, size_t *len, char **ret)
{
	scoped_fd int fd = open(path, O_RDONLY | O_CLOEXEC);
	scoped_mem char *data = NULL;
	size_t used = 0, room = 0;
	ssize_t got;

	if (fd < 0)
		return errno;
	do {
		if (used + 1 >= room) {
			room = 2 * room ?: CHUNK_BYTES;
			data = mem_check(realloc(data, room));
		}
		got = TEMP_FAILURE_RETRY(read(fd, data + used, room - used - 1));
		if (got < 0)
			return errno;
		used += got;
		if (used > limit)
			return EFBIG;
	} while (got);
	data[used] = '\0';
	if (len)
		*len = used;
	*ret = take_ptr(&data);
	return 0;
}

struct error *file_read(const char *path, size_t limit, size_t *len, char **ret)
{
	int errnum = read_all(path, limit, len, ret);

	if (errnum == EFBIG)
		return error_new(EFBIG, NULL, "%s is larger than the limit of %zu bytes", path,
				 limit);
	return errnum ? error_sys(errnum, NULL, "cannot read %s", path) : NULL;
}

struct error *file_read_text(const char *path, size_t limit, char **ret)
{
	scoped_mem char *text = NULL;
	const char *after_mark;
	size_t len = 0;

	TRY(file_read(path, limit, &len, &text));
	if (strlen(text) != len)
		return error_new(EINVAL, "if it is UTF-16, save it as UTF-8",
				 "%s is not UTF-8 text: byte %zu is NUL", path, strlen(text) + 1);
	after_mark = str_after(text, "\xef\xbb\xbf");
	if (after_mark)
		memmove(text, after_mark, strlen(after_mark) + 1);
	*ret = take_ptr(&text);
	return NULL;
}

char *file_value(const char *path_fmt, ...)
{
	scoped_mem char *path = STR_FMT_ARGS(path_fmt);
	char *value = NULL;

	errno = read_all(path, VALUE_LIMIT, NULL, &value);
	return value ? str_trim(value) : NULL;
}

static int is_named(const struct dirent *entry)
{
	return !str_equal(entry->d_name, ".") && !str_equal(entry->d_name, "..");
}

struct error *dir_list(const char *path, struct strings *names)
{
	scoped_mem struct dirent **entries = NULL;
	int n = scandir(path, &entries, is_named, versionsort);

	if (n < 0)
		return error_sys(errno, NULL, "cannot list %s", path);
	for (int i = 0; i < n; i++) {
		vec_push(names, str_dup(entries[i]->d_name));
		free(entries[i]);
	}
	return NULL;
}

bool fd_write_all(int fd, const void *data, size_t len)
{
	for (size_t done = 0; done < len;) {
		ssize_t put = TEMP_FAILURE_RETRY(write(fd, (const char *)data + done, len - done));

		if (put < 0)
			return false;
		done += put;
	}
	return true;
}

static mode_t default_mode(void)
{
	mode_t mask = umask(0);

	umask(mask);
	return 0666 & ~mask;
}

static bool is_same_inode(const struct stat *a, const struct stat *b)
{
	return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

/* What /dev/stdout leads to: a file that we hold open would be lost to us if it were replaced. */
static bool is_standard_stream(const struct stat *file)
{
	struct stat stream;

	for (int fd = STDOUT_FILENO; fd <= STDERR_FILENO; fd++)
		if (!fstat(fd, &stream) && is_same_inode(&stream, file))
			return true;
	return false;
}

static struct error *write_through(const char *path, const void *data, size_t len)
{
	scoped_fd int fd = open(path, O_WRONLY | O_CREAT | O_APPEND | O_NOCTTY | O_CLOEXEC, 0666);

	if (fd < 0 || !fd_write_all(fd, data, len))
		return error_sys(errno, NULL, "cannot write %s", path);
	return NULL;
}

struct error *file_replace(const char *path, const void *data, size_t len)
{
	/* Through a symbolic link, replace the file and keep the link. */
	scoped_mem char *target = realpath(path, NULL) ?: str_dup(path);
	scoped_mem char *draft = str_fmt("%s.XXXXXX", target);
	scoped_fd int fd = -1;
	struct stat old;
	bool exists = !lstat(target, &old);
	struct error *err;

	/* A device, a pipe or a link that leads nowhere yet is never replaced. */
	if (exists && (!S_ISREG(old.st_mode) || is_standard_stream(&old)))
		return write_through(path, data, len);
	fd = mkostemp(draft, O_CLOEXEC);
	if (fd < 0)
		return error_sys(errno, NULL, "cannot write %s", path);
	if (!fchmod(fd, exists ? old.st_mode & 0777 : default_mode()) &&
	    fd_write_all(fd, data, len) && !fsync(fd) && !rename(draft, target))
		return NULL;
	err = error_sys(errno, NULL, "cannot write %s", path);
	unlink(draft);
	return err;
}

/* Returns the last part of @path, or NULL if its folder is not there. */
static const char *stat_folder(const char *path, struct stat *ret)
{
	const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
	scoped_mem char *folder = str_fmt("%.*s.", (int)(name - path), path);

	return stat(folder, ret) ? NULL : name;
}

bool file_is_same(const char *a, const char *b)
{
	struct stat x, y;

	if (!a || !b)
		return false;
	if (!stat(a, &x) && !stat(b, &y))
		return S_ISREG(x.st_mode) && is_same_inode(&x, &y);

	const char *name_a = stat_folder(a, &x), *name_b = stat_folder(b, &y);

	return name_a && name_b && str_equal(name_a, name_b) && is_same_inode(&x, &y);
}

bool file_is_in_path(const char *name)
{
	scoped(strings) struct strings folders = { 0 };

	strings_split(&folders, getenv("PATH") ?: "", ':');
	vec_for_each(folder, &folders) {
		scoped_mem char *path = str_fmt("%s/%s", **folder ? *folder : ".", name);
		struct stat about;

		if (stat(path, &about) == 0 && S_ISREG(about.st_mode))
			return true;
	}
	return false;
}
