// SPDX-License-Identifier: BSD-2-Clause
/*
 * Sort some numbers on each core type, and print what that took.
 *
 *   cc count.c $(pkg-config --cflags --libs hstat) -o count
 *   ./count [EVENTS]
 *
 * Its two phases are also marked as regions:
 *
 *   hstat --regions ./count
 */
#include <hstat.h>
#include <stdio.h>
#include <stdlib.h>

#define LENGTH 100000

static void check(struct hstat_error *error)
{
	if (!error)
		return;
	fprintf(stderr, "count: %s\n%s\n", error->cause, error->hint);
	hstat_error_free(error);
	exit(EXIT_FAILURE);
}

static int compare(const void *a, const void *b)
{
	unsigned int left = *(const unsigned int *)a, right = *(const unsigned int *)b;

	return (left > right) - (left < right);
}

static void work(void)
{
	static unsigned int numbers[LENGTH];

	hstat_region_begin("fill");
	for (unsigned int i = 0; i < LENGTH; i++)
		numbers[i] = i * 2654435761U;
	hstat_region_end("fill");

	hstat_region_begin("sort");
	qsort(numbers, LENGTH, sizeof(*numbers), compare);
	hstat_region_end("sort");
}

int main(int argc, char **argv)
{
	static const char *const marks[] = { "", "(estimated)", "(incomplete)" };
	const struct hstat_value *value;
	struct hstat *counters;
	const char *text;

	check(hstat_open(argc > 1 ? argv[1] : "task-clock,cycles,instructions", NULL, &counters));
	for (size_t i = 0; (text = hstat_core_type_at(counters, i)); i++) {
		check(hstat_pin(counters, text));
		hstat_start(counters);
		work();
		hstat_stop(counters);
	}
	check(hstat_read(counters));

	for (size_t i = 0; (value = hstat_value_at(counters, i)); i++)
		printf("%-8s %-18s %14.2f %s %s\n", value->core_type ? value->core_type : "total",
		       value->name, value->value, value->unit, marks[value->quality]);
	for (size_t i = 0; (text = hstat_notice_at(counters, i)); i++)
		fprintf(stderr, "count: %s\n", text);
	hstat_close(counters);
	return EXIT_SUCCESS;
}
