// SPDX-License-Identifier: BSD-2-Clause
/* The parts of the BPF back end that no command line reaches at will. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "count/backend.h"

#ifdef HAVE_BPF
#include <bpf/btf.h>

#include "bpf/shared.h"

#include "bpf/cpus.skel.h"
#include "count/bpf/layout.h"
#include "count/bpf/meter.h"

/* A struct of two members. Each member's type is 1, which is a number. */
static int add_struct(struct btf *btf, const char *name, const char *first, int first_at,
		      const char *second, int second_at)
{
	int id = btf__add_struct(btf, name, 1000);

	assert_int_equal(btf__add_field(btf, first, 1, first_at * 8, 0), 0);
	assert_int_equal(btf__add_field(btf, second, 1, second_at * 8, 0), 0);
	return id;
}

static struct btf *make_kernel(const char *controller)
{
	struct btf *btf = btf__new_empty();

	btf__add_int(btf, "long", 8, 0);
	btf__add_array(btf, 1, 1, 5);
	btf__add_func_proto(btf, 1);
	btf__add_func_param(btf, "cgroup", 1);
	add_struct(btf, "cgroup", "a_driver_has", 0, "the_same_name", 8);
	add_struct(btf, "cgroup", "self", 16, "kn", 24);
	add_struct(btf, "css_set", "other", 0, "subsys", 32);
	add_struct(btf, "cgroup_subsys_state", "cgroup", 40, "parent", 48);
	add_struct(btf, "kernfs_node", "name", 56, "id", 64);

	/* As with randomised layouts, most of a task is in an anonymous member. */
	int inner = add_struct(btf, NULL, "other", 0, "cgroups", 72);

	btf__add_struct(btf, "task_struct", 2000);
	btf__add_field(btf, NULL, inner, 800 * 8, 0);
	btf__add_enum(btf, "cgroup_subsys_id", 4);
	btf__add_enum_value(btf, "cpu_cgrp_id", 0);
	btf__add_enum_value(btf, controller, 7);
	return btf;
}

static void layout_comes_from_the_types(void **state)
{
	const struct cgroup_layout expected = {
		.task_cgroups = 872,
		.set_subsys = 32,
		.perf_event_subsys = 7,
		.css_cgroup = 40,
		.css_parent = 48,
		.cgroup_self = 16,
		.cgroup_node = 24,
		.node_id = 64,
		.node_name = 56,
	};
	struct btf *btf = make_kernel("perf_event_cgrp_id");
	struct cgroup_layout layout;
	__u32 size;
	const void *data = btf__raw_data(btf, &size);

	assert_null(cgroup_layout_parse(data, size, &layout));
	assert_memory_equal(&layout, &expected, sizeof(layout));
	btf__free(btf);
}

static void a_missing_controller_is_named(void **state)
{
	struct btf *btf = make_kernel("pids_cgrp_id");
	struct cgroup_layout layout;
	__u32 size;
	const void *data = btf__raw_data(btf, &size);
	struct error *err = cgroup_layout_parse(data, size, &layout);

	assert_non_null(err);
	assert_non_null(strstr(err->cause, "perf_event_cgrp_id"));
	error_free(err);
	btf__free(btf);
}

/* Each copy has just the size that is given, so that ASan sees any read past it. */
static void damaged_types_are_never_read_past_their_end(void **state)
{
	struct btf *btf = make_kernel("perf_event_cgrp_id");
	struct cgroup_layout layout;
	__u32 size;
	const char *data = btf__raw_data(btf, &size);

	for (size_t i = 0; i < size; i++) {
		scoped_mem char *cut = memcpy(mem_new(i, char), data, i);
		scoped_mem char *flipped = memcpy(mem_new(size, char), data, size);
		struct error *err = cgroup_layout_parse(cut, i, &layout);

		assert_non_null(err);
		error_free(err);
		flipped[i] = ~flipped[i];
		error_free(cgroup_layout_parse(flipped, size, &layout));
	}
	btf__free(btf);
}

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
	struct meter meter = {};

	vec_push(&request.events, (struct event_option){ "cpu-clock" });
	assert_null(machine_new(NULL, &machine));
	assert_null(plan_new(&request, machine, &trusting_probe, &plan));
	assert_null(meter_open(&meter, plan, &target_cpus, program_of(skel), 1));
	assert_null(meter_start(&meter));

	scoped_mem char *blank = mem_new(meter.ledger.account_size, char);
	struct account_key squatter = { .owner = SOLE_OWNER + 1 };

	while (!bpf_map_update_elem(bpf_map__fd(skel->maps.odd_accounts), &squatter, blank, 0))
		squatter.owner++;
	assert_null(meter_read(&meter, &(size_t){ NO_INDEX }, &readings));
	assert_int_equal(readings.values.n, 0);
	assert_int_equal(readings.notices.n, 1);
	assert_non_null(strstr(readings.notices.at[0].text, "a BPF map was full"));

	/* The other map is sound, and the loss is told once. */
	assert_null(meter_read(&meter, &(size_t){ NO_INDEX }, &readings));
	assert_int_equal(readings.values.n, cpuset_count(machine->online));
	assert_int_equal(readings.notices.n, 1);
	meter_close(&meter);
	cpus_bpf__destroy(skel);
	request_deinit(&request);
}

static const struct CMUnitTest tests[] = {
	cmocka_unit_test(layout_comes_from_the_types),
	cmocka_unit_test(a_missing_controller_is_named),
	cmocka_unit_test(damaged_types_are_never_read_past_their_end),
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
