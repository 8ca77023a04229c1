/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * mem.h: allocation, and cleanup at the end of a scope.
 *
 * Allocation never fails: every size is bounded by a stated limit, so running out of memory ends
 * the program with a message and status 125.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <unistd.h>

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#define container_of(ptr, type, member) ((type *)((char *)(ptr)-offsetof(type, member)))

/* Returns @ptr, the result of an allocation, unless it is NULL. */
void *mem_check(void *ptr) __attribute__((returns_nonnull));

/* @n zeroed objects. */
#define mem_new(n, type) ((type *)mem_check(calloc((n) ?: 1, sizeof(type))))

static inline void drop_fd(int *fd)
{
	if (*fd >= 0)
		close(*fd);
	*fd = -1;
}

static inline void drop_mem(void *var)
{
	free(*(void **)var);
}

#define scoped_fd __attribute__((cleanup(drop_fd)))
#define scoped_mem __attribute__((cleanup(drop_mem)))

/*
 * After DEFINE_SCOPED(plan, struct plan *, plan_free), a variable declared as
 * `scoped(plan) struct plan *p = NULL` is freed when it goes out of scope.
 */
#define DEFINE_SCOPED(name, type, release)                                \
	__attribute__((unused)) static inline void drop_##name(type *var) \
	{                                                                 \
		if (*var)                                                 \
			release(*var);                                    \
	}
/* The same for a `scoped(name) struct name` that is no pointer: @deinit gets its address. */
#define DEFINE_SCOPED_STRUCT(name, deinit)                                       \
	__attribute__((unused)) static inline void drop_##name(struct name *var) \
	{                                                                        \
		deinit(var);                                                     \
	}
#define scoped(name) __attribute__((cleanup(drop_##name)))

/* Hand on what a scoped variable owns. */
static inline int take_fd(int *fd)
{
	int kept = *fd;

	*fd = -1;
	return kept;
}

#define take_ptr(var)                       \
	({                                  \
		__auto_type from_ = (var);  \
		__auto_type kept_ = *from_; \
		*from_ = NULL;              \
		kept_;                      \
	})
