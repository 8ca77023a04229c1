// SPDX-License-Identifier: BSD-2-Clause
#include "cli/setup.h"

#include "count/probe.h"
#include "run/file_limit.h"

struct error *machine_from_options(const struct request_options *options, struct machine **ret)
{
	scoped(machine) struct machine *machine = NULL;

	TRY(machine_new(getenv("HSTAT_SYSFS"), &machine));
	if (options->core_types)
		TRY(error_prefix(machine_override_types(machine, options->core_types),
				 "--core-types"));
	*ret = take_ptr(&machine);
	return NULL;
}

static struct error *make_measure(struct setup *setup, const struct request_options *options,
				  bool only_shown)
{
	scoped(notices) struct notices notices = {};

	TRY(machine_from_options(options, &setup->machine));

	bool untried = only_shown && !setup->machine->is_real;

	vec_for_each(warning, &options->warnings)
		notices_add(&notices, NOTICE_OPTION, "%s", *warning);
	if (untried)
		notices_add(&notices, NOTICE_UNTRIED,
			    "HSTAT_SYSFS is set, so no event was tried on the kernel");

	const struct platform platform = { setup->machine,
					   untried ? &trusting_probe : &kernel_probe,
					   kernel_backends };
	/* Trying a group takes a descriptor for each member. The command needs the old limit. */
	struct rlimit files = file_limit_lift();
	struct error *err = measure_new(&options->request, &platform, &notices, &setup->measure);

	setrlimit(RLIMIT_NOFILE, &files);
	return err;
}

struct error *setup_init(struct setup *setup, const struct request_options *options)
{
	return make_measure(setup, options, false);
}

struct error *setup_init_dry(struct setup *setup, const struct request_options *options)
{
	return make_measure(setup, options, true);
}

void setup_deinit(struct setup *setup)
{
	measure_free(setup->measure);
	machine_free(setup->machine);
}
