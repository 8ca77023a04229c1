/* SPDX-License-Identifier: BSD-2-Clause */
/* record_json.h: writes the file of --save, parts of which a comparison's JSON has too. */
#pragma once

#include "compare/saved.h"
#include "output/json_writer.h"

/* The text of the file. The caller frees it. */
char *saved_format(const struct record *record);
/* Replaces the file atomically, if saved_check_target() allows that. */
must_check struct error *saved_store(const char *path, const struct record *record);

typedef void json_number_writer(struct buffer *out, const char *key, long double value);

/* These three add members to an open object. */
void json_put_series_id(struct buffer *out, const struct series_id *id);
void json_put_trust(struct buffer *out, enum quality quality, const struct trust *trust,
		    json_number_writer *put_number);
/* All but its values. */
void json_put_series(struct buffer *out, const struct series *series,
		     json_number_writer *put_number);

/* Under the key "parameters", if the side has any. */
void json_put_parameters(struct buffer *out, const struct side *side);
/* Under the key "notices". */
void json_put_side_notices(struct buffer *out, const struct side *side);
