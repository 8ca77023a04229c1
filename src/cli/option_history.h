/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * option_history.h: which options came first. A long option may be shortened to any prefix that
 * is unique, so a new option could make a prefix ambiguous that scripts already use. To prevent
 * that, a prefix stands for the oldest option that it fits.
 */
#pragma once

/* Lower is older. The options of one release are equal, and so are all that are not released. */
unsigned int option_generation(const char *name);
