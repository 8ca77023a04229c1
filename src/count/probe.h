/* SPDX-License-Identifier: BSD-2-Clause */
/* probe.h: answers a plan's questions by opening real events. */
#pragma once

#include "plan/probe.h"

extern const struct probe kernel_probe;
