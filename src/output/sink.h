/* SPDX-License-Identifier: BSD-2-Clause */
/* sink.h: where output goes: a file, a descriptor or a standard stream. Knows no format. */
#pragma once

#include "output/buffer.h"

struct destination {
	const char *path; /* or NULL */
	int fd;		  /* without a path */
	bool append;
	bool replace; /* each flush replaces the whole file, atomically */
};

struct sink {
	struct buffer text; /* what the next flush writes */
	char *name;	    /* for messages; the path, if there is one */
	int fd;
	bool owns_fd, replace;
	bool terminal;
	bool had_text;	   /* It appends to a file that was not empty. */
	bool has_old_text; /* The file holds text that the first flush will remove. */
};

/*
 * A file keeps its old text until the first flush, so an error before that costs the user nothing.
 * Colour is on for a terminal, unless NO_COLOR is set or TERM is "dumb".
 */
must_check struct error *sink_open(struct destination where, struct sink **ret);
/* Write the text and empty it. A closed pipe or a file size limit is an error, not a signal. */
must_check struct error *sink_flush(struct sink *sink);
/* Flush any text, close and free. NULL is accepted. */
must_check struct error *sink_close(struct sink *sink);

/* Write @text to standard error, as sink_flush() would. */
must_check struct error *sink_to_stderr(const struct buffer *text);

/* The width of a terminal, or 0 for anything else. */
size_t sink_columns(const struct sink *sink);
