/* SPDX-License-Identifier: BSD-2-Clause */
/* peak_rss.h: the most memory that our command, or any one child that it waited for, has held. */
#pragma once

#include "plan/readings.h"

/* In KiB, how much a command that is forked now may hold before its exec. */
uint64_t peak_rss_floor(void);

/* In KiB. If it may be wrong, a notice that touches @counter says why. */
uint64_t peak_rss_read(pid_t command, uint64_t floor, size_t counter, struct notices *notices);
