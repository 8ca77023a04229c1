/* SPDX-License-Identifier: BSD-2-Clause */
/* options.h: the command line of hstat-top. */
#pragma once

#include "cli/request_options.h"
#include "top/view.h"

#define PROGRAM "hstat-top"

struct top_options {
	struct request_options counting; /* only the events and metrics of the further columns */
	struct view view;
	int interval_ms;
	int nr_frames; /* 0 for no end */
	bool once, json;
	bool answered; /* as in struct parsed */
};

/* @options needs top_options_deinit() after a failure too. */
must_check struct error *top_options_parse(struct top_options *options, int argc, char **argv);
void top_options_deinit(struct top_options *options);
