/* SPDX-License-Identifier: BSD-2-Clause */
/* document.h: output that is no report, such as that of --topology, --list or --explain. */
#pragma once

#include "output/buffer.h"
#include "output/output.h"

struct document {
	void (*put_text)(struct buffer *out, const void *data);
	void (*put_json)(struct buffer *out, const void *data);
};

/* These two are what a format can give as its put_document. */
static inline void put_document_text(struct buffer *out, const struct document *document,
				     const void *data)
{
	document->put_text(out, data);
}

static inline void put_document_json(struct buffer *out, const struct document *document,
				     const void *data)
{
	document->put_json(out, data);
}

/* Write it in the format of @options. @mode names the option, for the error if there is none. */
must_check struct error *output_document(const struct output_options *options, const char *mode,
					 const struct document *document, const void *data);
