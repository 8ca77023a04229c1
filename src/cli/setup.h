/* SPDX-License-Identifier: BSD-2-Clause */
/* setup.h: from the options to this machine and a measurement on it. */
#pragma once

#include "cli/request_options.h"
#include "measure/measure.h"

/* This machine, or the one under HSTAT_SYSFS, with the core types that @options give it. */
must_check struct error *machine_from_options(const struct request_options *options,
					      struct machine **ret);

/* A measurement with the machine that it is for. All zero is empty. */
struct setup {
	struct machine *machine;
	struct measure *measure; /* Its plan's notices include those about the options. */
};

/* @options must outlive @setup, which needs setup_deinit() after a failure too. */
must_check struct error *setup_init(struct setup *setup, const struct request_options *options);
/* For a plan that will only be shown: the machine of HSTAT_SYSFS need not be this one. */
must_check struct error *setup_init_dry(struct setup *setup, const struct request_options *options);
void setup_deinit(struct setup *setup);
DEFINE_SCOPED_STRUCT(setup, setup_deinit)
