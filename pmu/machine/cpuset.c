// SPDX-License-Identifier: BSD-2-Clause
#include "pmu/machine/cpuset.h"

#include <errno.h>

#include "util/str.h"

enum {
	WORD_BITS = 64
};

struct cpuset {
	VEC_FIELDS(uint64_t); /* a bit for each CPU number */
};

static uint64_t word_at(const struct cpuset *set, size_t i)
{
	return i < set->n ? set->at[i] : 0;
}

struct cpuset *cpuset_new(void)
{
	return mem_new(1, struct cpuset);
}

void cpuset_free(struct cpuset *set)
{
	if (set)
		free(set->at);
	free(set);
}

static void add_word(struct cpuset *set, size_t i, uint64_t bits)
{
	if (i >= set->n)
		vec_resize(set, i + 1);
	set->at[i] |= bits;
}

void cpuset_add(struct cpuset *set, struct cpu cpu)
{
	add_word(set, cpu.nr / WORD_BITS, 1ULL << cpu.nr % WORD_BITS);
}

void cpuset_add_all(struct cpuset *set, const struct cpuset *more)
{
	for (size_t i = 0; i < more->n; i++)
		add_word(set, i, more->at[i]);
}

void cpuset_remove(struct cpuset *set, struct cpu cpu)
{
	if (cpuset_has(set, cpu))
		set->at[cpu.nr / WORD_BITS] &= ~(1ULL << cpu.nr % WORD_BITS);
}

static void add_range(struct cpuset *set, int first, int last)
{
	for (int i = first / WORD_BITS; i <= last / WORD_BITS; i++) {
		uint64_t bits = UINT64_MAX;

		if (i == first / WORD_BITS)
			bits &= UINT64_MAX << first % WORD_BITS;
		if (i == last / WORD_BITS)
			bits &= UINT64_MAX >> (WORD_BITS - 1 - last % WORD_BITS);
		add_word(set, i, bits);
	}
}

static struct error *parse_cpu(char *text, int *ret)
{
	scoped_mem char *shown = str_excerpt(str_trim(text));

	if (!*text || text[strspn(text, "0123456789")])
		return error_new(EINVAL, "write CPUs as in 0,2-3", "'%s' is not a CPU number",
				 shown);
	if (!str_to_int(text, 0, CPU_LIMIT - 1, ret))
		return error_new(ERANGE, "hstat --topology shows this machine's CPUs",
				 "CPU %s is past the limit of %d", shown, CPU_LIMIT - 1);
	return NULL;
}

static struct error *parse_range(struct cpuset *set, char *range)
{
	int first = 0, last;

	TRY(parse_cpu(strsep(&range, "-"), &first));
	last = first;
	if (range)
		TRY(parse_cpu(range, &last));
	if (last < first)
		return error_new(EINVAL, "write the lower number first",
				 "the CPU range %d-%d runs backwards", first, last);
	add_range(set, first, last);
	return NULL;
}

struct error *cpuset_parse(const char *list, struct cpuset **ret)
{
	scoped(cpuset) struct cpuset *set = cpuset_new();
	scoped_mem char *copy = str_dup(list);

	for (char *rest = copy; rest;) {
		char *range = str_trim(strsep(&rest, ","));

		if (*range || rest)
			TRY(parse_range(set, range));
	}
	*ret = take_ptr(&set);
	return NULL;
}

struct cpuset *cpuset_copy(const struct cpuset *set)
{
	struct cpuset *copy = cpuset_new();

	cpuset_add_all(copy, set);
	return copy;
}

struct cpuset *cpuset_and(const struct cpuset *a, const struct cpuset *b)
{
	struct cpuset *set = cpuset_copy(a);

	for (size_t i = 0; i < set->n; i++)
		set->at[i] &= word_at(b, i);
	return set;
}

struct cpuset *cpuset_minus(const struct cpuset *a, const struct cpuset *b)
{
	struct cpuset *set = cpuset_copy(a);

	for (size_t i = 0; i < set->n; i++)
		set->at[i] &= ~word_at(b, i);
	return set;
}

int cpuset_count(const struct cpuset *set)
{
	int count = 0;

	vec_for_each(word, set)
		count += __builtin_popcountll(*word);
	return count;
}

bool cpuset_has(const struct cpuset *set, struct cpu cpu)
{
	return cpu.nr >= 0 && word_at(set, cpu.nr / WORD_BITS) >> cpu.nr % WORD_BITS & 1;
}

bool cpuset_equal(const struct cpuset *a, const struct cpuset *b)
{
	for (size_t i = 0; i < a->n || i < b->n; i++)
		if (word_at(a, i) != word_at(b, i))
			return false;
	return true;
}

struct cpu cpuset_next(const struct cpuset *set, struct cpu after)
{
	int from = after.nr + 1;
	uint64_t wanted = UINT64_MAX << from % WORD_BITS;

	for (size_t i = from / WORD_BITS; i < set->n; i++, wanted = UINT64_MAX)
		if (set->at[i] & wanted)
			return (struct cpu){ (int)i * WORD_BITS +
					     __builtin_ctzll(set->at[i] & wanted) };
	return ANY_CPU;
}

struct cpu cpuset_last(const struct cpuset *set)
{
	for (size_t i = set->n; i > 0; i--)
		if (set->at[i - 1])
			return (struct cpu){ (int)i * WORD_BITS - 1 -
					     __builtin_clzll(set->at[i - 1]) };
	return ANY_CPU;
}

char *cpuset_format(const struct cpuset *set)
{
	scoped(strings) struct strings ranges = {};

	cpuset_for_each(cpu, set) {
		int first = cpu.nr;

		while (cpuset_has(set, (struct cpu){ cpu.nr + 1 }))
			cpu.nr++;
		if (first == cpu.nr)
			strings_addf(&ranges, "%d", first);
		else
			strings_addf(&ranges, "%d-%d", first, cpu.nr);
	}
	return strings_join(&ranges, ",");
}
