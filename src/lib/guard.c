// SPDX-License-Identifier: BSD-2-Clause
#include "lib/guard.h"

#include <errno.h>
#include <locale.h>
#include <pthread.h>
#include <setjmp.h>
#include <string.h>

#include "util/mem.h"

static const struct hstat_error out_of_memory = { ENOMEM, "out of memory", "" };

/* libpfm4 is not thread-safe. The lock also makes one place to jump to enough. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static jmp_buf way_out;

static void take_lock(void)
{
	pthread_mutex_lock(&lock);
}

static void drop_lock(void)
{
	pthread_mutex_unlock(&lock);
}

static void watch_forks(void)
{
	pthread_atfork(take_lock, drop_lock, drop_lock);
}

/* The library is linked with this in place of util/mem.c, which would end the program. */
void *mem_check(void *ptr)
{
	if (!ptr)
		longjmp(way_out, 1);
	return ptr;
}

static struct hstat_error *publish(struct error *err)
{
	if (!err)
		return NULL;

	const char *hint = err->hint ?: "";
	struct hstat_error *public =
		malloc(sizeof(*public) + strlen(err->cause) + strlen(hint) + 2);

	if (public) {
		char *cause = (char *)(public + 1), *after = stpcpy(cause, err->cause) + 1;

		*public = (struct hstat_error){ err->errnum ?: EINVAL, cause,
						memcpy(after, hint, strlen(hint) + 1) };
	}
	error_free(err);
	return public ?: (struct hstat_error *)&out_of_memory;
}

static struct hstat_error *attempt(struct error *(*work)(void *context), void *context)
{
	if (setjmp(way_out))
		return (struct hstat_error *)&out_of_memory;
	return publish(work(context));
}

struct hstat_error *guard_run(struct error *(*work)(void *context), void *context)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	locale_t plain = newlocale(LC_ALL_MASK, "C", NULL), before;
	struct hstat_error *error;
	int cancel_state;

	if (!plain)
		return (struct hstat_error *)&out_of_memory;
	pthread_once(&once, watch_forks);
	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
	before = uselocale(plain);
	take_lock();
	error = attempt(work, context);
	drop_lock();
	uselocale(before);
	freelocale(plain);
	pthread_setcancelstate(cancel_state, NULL);
	return error;
}

void hstat_error_free(struct hstat_error *error)
{
	if (error != &out_of_memory)
		free(error);
}
