/* SPDX-License-Identifier: BSD-2-Clause */
/* guess_choice.h: the events of a file from the first release, which did not note its options. */
#pragma once

#include "compare/record.h"

/* Fill the record's choice from the names of its series. */
void record_guess_choice(struct record *record);
