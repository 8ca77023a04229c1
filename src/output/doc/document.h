/* SPDX-License-Identifier: BSD-2-Clause */
/* document.h: the output of a mode that counts nothing: --topology, --list, --explain. */
#pragma once

#include "output/buffer.h"
#include "output/output.h"

struct document {
	void (*put_text)(struct buffer *out, const void *subject);
	void (*put_json)(struct buffer *out, const void *subject);
};

/* Write it in the format of @options. @mode names the option, for the error if there is none. */
must_check struct error *output_document(const struct output_options *options, const char *mode,
					 const struct document *document, const void *subject);
