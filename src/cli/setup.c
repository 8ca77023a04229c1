// SPDX-License-Identifier: BSD-2-Clause
#include "cli/setup.h"

#include "count/probe.h"
#include "run/file_limit.h"

/* NULL for this machine's. */
static const char *other_sysfs(void)
{
	const char *root = getenv("HSTAT_SYSFS");

	return root && *root ? root : NULL;
}

struct error *machine_from_environment(struct machine **ret)
{
	return machine_new(other_sysfs(), ret);
}

static struct error *make_measure(struct setup *setup, const struct request_options *options,
				  bool untried)
{
	scoped(notices) struct notices notices = {};

	TRY(machine_from_environment(&setup->machine));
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
	return make_measure(setup, options, other_sysfs());
}

void setup_deinit(struct setup *setup)
{
	measure_free(setup->measure);
	machine_free(setup->machine);
}
