/* SPDX-License-Identifier: BSD-2-Clause */
/* sweep.h: the values of --param, and the commands that they make. All zero is empty. */
#pragma once

#include "compare/record.h"

/* One --param. */
struct parameter {
	char *name;
	struct strings values;
};

/* Its points are every choice of one value from each parameter. The last changes fastest. */
struct sweep {
	VEC_FIELDS(struct parameter);
};

/* Append a parameter: "n=1..4", "mode=fast,safe", or a list that has both kinds. */
must_check struct error *sweep_parse(struct sweep *sweep, const char *text);
void sweep_deinit(struct sweep *sweep);
DEFINE_SCOPED_STRUCT(sweep, sweep_deinit)

/* An empty sweep has one point, which changes nothing. */
size_t sweep_nr_points(const struct sweep *sweep);
const char *sweep_value(const struct sweep *sweep, size_t point, const struct parameter *parameter);

/* Whether @text holds {NAME}. NULL is accepted. */
bool parameter_is_in(const struct parameter *parameter, const char *text);
/* @text with each {NAME} replaced, and other braces left alone. NULL stays NULL. Caller frees. */
char *sweep_fill(const struct sweep *sweep, size_t point, const char *text);
