// SPDX-License-Identifier: BSD-2-Clause
/* The parts of the BPF back end that no command line reaches at will. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "count/backend.h"

#ifdef HAVE_BPF
#include "bpf/sum_maps.h"

#include "bpf/cpus.skel.h"
#include "count/bpf/reader.h"

static void a_full_map_is_reported(void **state)
{
	struct request request = { .target = &target_cpus, .bpf = true };
	struct error *unusable = geteuid() ? NULL : bpf_counters_check();

	if (geteuid() || unusable) {
		error_free(unusable);
		skip();
	}

	scoped(machine) struct machine *machine = NULL;
	scoped(plan) struct plan *plan = NULL;
	scoped(readings) struct readings readings = {};
	struct cpus_bpf *skel = loader_open(cpus);
	struct bpf_reader reader = {};

	vec_push(&request.events, (struct event_option){ "cpu-clock" });
	assert_null(machine_new(NULL, &machine));
	assert_null(plan_new(&request, machine, &trusting_probe, &plan));
	assert_null(reader_open(&reader, plan, &target_cpus, skeleton_parts_of(skel), 1));
	assert_null(reader_start(&reader));

	scoped_mem char *blank = mem_new(reader.maps.sum_size, char);
	struct sum_key squatter = { .subject_id = ONLY_SUBJECT + 1 };

	while (!bpf_map_update_elem(bpf_map__fd(skel->maps.odd_sums), &squatter, blank, 0))
		squatter.subject_id++;
	assert_null(reader_read(&reader, &(size_t){ NO_INDEX }, &readings));
	assert_int_equal(readings.values.n, 0);
	assert_int_equal(readings.notices.n, 1);
	assert_non_null(strstr(readings.notices.at[0].text, "a BPF map was full"));

	/* The other map is sound, and the loss is told once. */
	assert_null(reader_read(&reader, &(size_t){ NO_INDEX }, &readings));
	assert_int_equal(readings.values.n, cpuset_count(machine->online));
	assert_int_equal(readings.notices.n, 1);
	reader_close(&reader);
	cpus_bpf__destroy(skel);
	request_deinit(&request);
}

static const struct CMUnitTest tests[] = {
	cmocka_unit_test(a_full_map_is_reported),
};
#else
static void the_build_says_what_it_lacks(void **state)
{
	struct error *err = bpf_tasks_source.open(&(struct backend){});

	assert_non_null(strstr(err->cause, "built without BPF"));
	error_free(err);
}

static const struct CMUnitTest tests[] = { cmocka_unit_test(the_build_says_what_it_lacks) };
#endif

int main(void)
{
	return cmocka_run_group_tests(tests, NULL, NULL);
}
