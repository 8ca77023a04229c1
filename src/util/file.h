/* SPDX-License-Identifier: BSD-2-Clause */
/* file.h: whole files and directory listings. An error's errnum is the system call's. */
#pragma once

#include "util/str.h"

/* A file of at most @limit bytes (else EFBIG), with a NUL after it. @len may be NULL. */
must_check struct error *file_read(const char *path, size_t limit, size_t *len, char **ret);

/* A text file that a person saved: UTF-8's byte-order mark is dropped; NUL bytes are refused. */
must_check struct error *file_read_text(const char *path, size_t limit, char **ret);

/* A sysfs or procfs value without the space around it, or NULL with errno set. */
char *file_value(const char *path_fmt, ...) printf_like(1, 2);

/* Append the names in a directory, in version order, without . and .. */
must_check struct error *dir_list(const char *path, struct strings *names);

/* Write all of @data, through short writes and signals. Returns false with errno set. */
bool fd_write_all(int fd, const void *data, size_t len);

/* Replace the file at @path, so that a reader sees all of the old or all of the new. */
must_check struct error *file_replace(const char *path, const void *data, size_t len);

/* Whether both name one regular file, or would once it is made. Either may be NULL. */
bool file_is_same(const char *a, const char *b);

/* Whether a folder of $PATH has a file of this name. */
bool file_is_in_path(const char *name);
