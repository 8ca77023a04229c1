// SPDX-License-Identifier: BSD-2-Clause
#include "cli/setup.h"

#include "count/counters.h"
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

static struct error *make_plan(struct setup *setup, const struct request_options *options,
			       const struct probe *probe)
{
	TRY(machine_from_environment(&setup->machine));

	/* Trying a group takes a descriptor for each member. The command needs the old limit. */
	struct rlimit files = file_limit_lift();
	struct error *err = plan_new(&options->request, setup->machine, probe, &setup->plan);

	setrlimit(RLIMIT_NOFILE, &files);
	TRY(err);
	vec_for_each(warning, &options->warnings)
		notices_add(&setup->plan->notices, NOTICE_OPTION, "%s", *warning);
	return NULL;
}

struct error *setup_init(struct setup *setup, const struct request_options *options)
{
	return make_plan(setup, options, &kernel_probe);
}

struct error *setup_init_dry(struct setup *setup, const struct request_options *options)
{
	if (!other_sysfs())
		return setup_init(setup, options);
	TRY(make_plan(setup, options, &trusting_probe));
	notices_add(&setup->plan->notices, NOTICE_UNTRIED,
		    "HSTAT_SYSFS is set, so no event was tried on the kernel");
	return NULL;
}

void setup_deinit(struct setup *setup)
{
	plan_free(setup->plan);
	machine_free(setup->machine);
}
