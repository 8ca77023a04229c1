/* SPDX-License-Identifier: BSD-2-Clause */
/* loader_error.h: explains a failure of BPF: what the kernel lacks or refuses, and what to try. */
#pragma once

#include <stdbool.h>

#include "util/error.h"

/* Explain a failed bpf() call. @what follows the word "cannot". */
must_check struct error *loader_error(int errnum, const char *what);

/* The same for a program that did not load, with the reason from the verifier's @log. */
must_check struct error *loader_refusal(int errnum, const char *log);

/* An error if the kernel lacks the newest helper that all our counting programs call. */
must_check struct error *loader_check_kernel(void);

/* Whether the cause of @errnum is a capability that this process lacks. */
bool loader_lacks_privilege(int errnum);
