/* SPDX-License-Identifier: BSD-2-Clause */
/* no_match.h: says why a pattern matches no function. */
#pragma once

#include "count/code/binaries.h"
#include "count/code/names.h"

/* @meant are the files that it was most likely meant for, and @searched all that were read. */
must_check struct error *no_match(const struct pattern *pattern, const struct binary_list *meant,
				  const struct binary_list *searched);
