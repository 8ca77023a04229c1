/* SPDX-License-Identifier: BSD-2-Clause */
/* body.h: the instructions of one function, which are the only places that are safe to probe. */
#pragma once

#include "count/code/functions.h"
#include "count/code/instruction.h"

struct body {
	struct binary *binary;
	struct extent code;
};

/*
 * The function that holds @location, by its symbol or its unwind table. False if it has neither, or
 * does not decode to its very end: a probe would corrupt data, or the middle of an instruction.
 */
bool body_around(const struct libraries *libs, struct location location, struct body *ret);

static inline bool body_has(const struct body *body, struct location location)
{
	return body->binary == location.binary &&
	       location.address - body->code.address < body->code.size;
}

/* The first instruction that takes a probe, and always runs after @location does; or 0. */
uint64_t first_probe_from(const struct libraries *libs, struct location location);
