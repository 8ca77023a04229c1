/* SPDX-License-Identifier: BSD-2-Clause */
/* vec.h: growing arrays. All zero is empty. Adding may move the elements. */
#pragma once

#include "util/mem.h"

#define VEC_FIELDS(type) \
	type *at;        \
	size_t n, room
#define VEC(type)                 \
	struct {                  \
		VEC_FIELDS(type); \
	}

/* Returns @at with room for @want elements, those past @n zeroed. */
void *vec_grow(void *at, size_t n, size_t *room, size_t want, size_t size);

/* Set the length; new elements are zero. */
#define vec_resize(vec, length)                                                           \
	({                                                                                \
		__auto_type v_ = (vec);                                                   \
		size_t n_ = (length);                                                     \
		v_->at = vec_grow(v_->at, v_->n, &v_->room, n_, sizeof(typeof(*v_->at))); \
		v_->n = n_;                                                               \
	})

/* Append a zeroed element, and return a pointer to it. */
#define vec_add(vec)                       \
	({                                 \
		__auto_type a_ = (vec);    \
		vec_resize(a_, a_->n + 1); \
		&a_->at[a_->n - 1];        \
	})

/* Append a value, which may be a compound literal. */
#define vec_push(vec, ...)                                  \
	do {                                                \
		typeof(*(vec)->at) pushed_ = (__VA_ARGS__); \
		*vec_add(vec) = pushed_;                    \
	} while (0)

/* Declares @it, a pointer to each element in turn. Evaluates @vec at every step. */
#define vec_for_each(it, vec) \
	for (typeof(*(vec)->at) *it = (vec)->at; it && it < (vec)->at + (vec)->n; it++)

#define vec_sort(vec, compare) \
	((vec)->n ? qsort((vec)->at, (vec)->n, sizeof(typeof(*(vec)->at)), compare) : (void)0)

/* -1, 0 or 1, for comparison functions. */
#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

#define vec_deinit(vec) (free((vec)->at), (vec)->at = NULL, (vec)->n = (vec)->room = 0)

/* Positions in some other array. */
struct indexes {
	VEC_FIELDS(size_t);
};

#define NO_INDEX SIZE_MAX

/* Where @index stands in @indexes, or NO_INDEX. */
size_t indexes_find(const struct indexes *indexes, size_t index);

DEFINE_SCOPED_STRUCT(indexes, vec_deinit)
