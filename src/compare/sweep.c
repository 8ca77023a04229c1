// SPDX-License-Identifier: BSD-2-Clause
#include "compare/sweep.h"

#include <errno.h>
#include <limits.h>

#define SYNTAX_HINT "write it as in n=1..4 or mode=fast,safe"

static struct error *add_value(struct sweep *sweep, const char *value)
{
	struct strings *values = &sweep->at[sweep->n - 1].values;
	scoped_mem char *shown = str_excerpt(value);

	if (strings_has(values, value))
		return error_new(EINVAL, "-r repeats each value", "'%s' is given twice", shown);
	vec_push(values, str_dup(value));
	if (sweep_nr_points(sweep) > SIDE_LIMIT)
		return error_new(E2BIG, "give fewer values", "a comparison has up to %d sides",
				 SIDE_LIMIT);
	return NULL;
}

/* Only numbers around ".." make a range, so that ../file is a value. */
static struct error *add_item(struct sweep *sweep, const char *item)
{
	const char *dots = strstr(item, "..");
	scoped_mem char *before = str_ndup(item, dots ? dots - item : 0);
	scoped_mem char *shown = str_excerpt(item);
	int from, to;
	double number;

	if (!dots || !str_to_double(before, &number) || strchr(item, '/'))
		return add_value(sweep, item);
	if (!str_to_int(before, -INT_MAX, INT_MAX, &from) ||
	    !str_to_int(dots + 2, -INT_MAX, INT_MAX, &to))
		return error_new(EINVAL, "list other values with commas, as in x=0.5,1,1.5",
				 "the range %s is not from one whole number to another", shown);
	for (int step = ORDER(to, from);; from += step) {
		scoped_mem char *value = str_fmt("%d", from);

		TRY(add_value(sweep, value));
		if (from == to)
			return NULL;
	}
}

struct error *sweep_parse(struct sweep *sweep, const char *text)
{
	size_t len = str_name_length(text);
	scoped_mem char *name = str_ndup(text, len);
	scoped(strings) struct strings items = { 0 };

	if (!len || text[len] != '=')
		return error_new(EINVAL, SYNTAX_HINT, "it does not start with a name and =");
	if (!text[len + 1])
		return error_new(EINVAL, SYNTAX_HINT, "%s has no values", name);
	if (sweep->n == PARAMETER_LIMIT)
		return error_new(E2BIG, NULL, "there may be up to %d parameters", PARAMETER_LIMIT);
	vec_for_each(other, sweep)
		if (str_equal(other->name, name))
			return error_new(EINVAL, "give all its values in one list",
					 "%s is given twice", name);
	vec_add(sweep)->name = take_ptr(&name);
	strings_split(&items, text + len + 1, ',');
	vec_for_each(item, &items)
		TRY(add_item(sweep, str_trim(*item)));
	return NULL;
}

void sweep_deinit(struct sweep *sweep)
{
	vec_for_each(parameter, sweep) {
		free(parameter->name);
		strings_deinit(&parameter->values);
	}
	vec_deinit(sweep);
}

size_t sweep_nr_points(const struct sweep *sweep)
{
	size_t n = 1;

	vec_for_each(parameter, sweep)
		n *= parameter->values.n;
	return n;
}

const char *sweep_value(const struct sweep *sweep, size_t point, const struct parameter *parameter)
{
	for (const struct parameter *later = parameter + 1; later < sweep->at + sweep->n; later++)
		point /= later->values.n;
	return parameter->values.at[point % parameter->values.n];
}

bool parameter_is_in(const struct parameter *parameter, const char *text)
{
	scoped_mem char *slot = str_fmt("{%s}", parameter->name);

	return text && strstr(text, slot);
}

/* The parameter whose {NAME} @text starts with, or NULL. */
static const struct parameter *slot_at(const struct sweep *sweep, const char *text)
{
	vec_for_each(parameter, sweep) {
		const char *rest = *text == '{' ? str_after(text + 1, parameter->name) : NULL;

		if (rest && *rest == '}')
			return parameter;
	}
	return NULL;
}

char *sweep_fill(const struct sweep *sweep, size_t point, const char *text)
{
	scoped(strings) struct strings pieces = { 0 };

	if (!text)
		return NULL;
	while (*text) {
		const struct parameter *slot = slot_at(sweep, text);
		size_t len = slot ? strlen(slot->name) + 2 : 1 + strcspn(text + 1, "{");

		vec_push(&pieces,
			 slot ? str_dup(sweep_value(sweep, point, slot)) : str_ndup(text, len));
		text += len;
	}
	return strings_join(&pieces, "");
}
