// SPDX-License-Identifier: BSD-2-Clause
#include "util/error.h"

#include <stdio.h>
#include <string.h>

#include "util/mem.h"
#include "util/str.h"

static struct error *error_make(int errnum, const char *hint, char *cause)
{
	struct error *err = mem_new(1, struct error);

	err->errnum = errnum;
	err->cause = cause;
	err->hint = str_dup(hint);
	return err;
}

struct error *error_new(int errnum, const char *hint, const char *fmt, ...)
{
	return error_make(errnum, hint, STR_FMT_ARGS(fmt));
}

struct error *error_sys(int errnum, const char *hint, const char *fmt, ...)
{
	scoped_mem char *what = STR_FMT_ARGS(fmt);

	return error_make(errnum, hint, str_fmt("%s: %s", what, strerror(errnum)));
}

struct error *error_hint(struct error *err, const char *fmt, ...)
{
	if (err)
		str_replace(&err->hint, STR_FMT_ARGS(fmt));
	return err;
}

struct error *error_prefix(struct error *err, const char *fmt, ...)
{
	if (!err)
		return NULL;

	scoped_mem char *prefix = STR_FMT_ARGS(fmt);

	str_replace(&err->cause, str_fmt("%s: %s", prefix, err->cause));
	return err;
}

void error_free(struct error *err)
{
	if (!err)
		return;
	free(err->cause);
	free(err->hint);
	free(err);
}

struct error *error_first(struct error *first, struct error *second)
{
	if (!first)
		return second;
	error_free(second);
	return first;
}

void error_print(const struct error *err, const char *program)
{
	scoped_mem char *cause = str_printable(err->cause);
	scoped_mem char *hint = str_printable(err->hint ?: "");

	fprintf(stderr, "%s: %s\n", program, cause);
	if (*hint)
		fprintf(stderr, "%*s  %s\n", (int)strlen(program), "", hint);
}
