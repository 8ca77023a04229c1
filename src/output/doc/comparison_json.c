// SPDX-License-Identifier: BSD-2-Clause
#include "output/doc/comparison.h"
#include "output/doc/comparison_words.h"
#include "output/record_json.h"

static void put_stats(struct buffer *out, const struct series_stats *stats)
{
	const struct series *series = stats->series;

	json_begin_object(out, NULL);
	json_put_series(out, series, json_put_real);
	json_put_real(out, "mean", stats->summary.mean);
	json_put_real(out, "stddev", stats->summary.deviation);
	json_put_real(out, "min", stats->summary.min);
	json_put_real(out, "max", stats->summary.max);
	JSON_PUT_ARRAY(out, "values", value, &series->values, json_put_real(out, NULL, *value));
	JSON_PUT_ARRAY(out, "outliers", run, &stats->outliers, json_put_u64(out, NULL, *run + 1));
	json_end_object(out);
}

static void put_side(struct buffer *out, const struct compared_side *side)
{
	json_begin_object(out, NULL);
	json_put_string(out, "name", side->name);
	json_put_bool(out, "saved", side->saved);
	json_put_parameters(out, side->side);
	json_put_string(out, "command", side->side->command);
	json_put_string(out, "pin", side->side->pin);
	json_put_u64(out, "runs", side->side->runs);
	JSON_PUT_ARRAY(out, "series", stats, &side->stats, put_stats(out, stats));
	json_put_side_notices(out, side->side);
	json_end_object(out);
}

static void put_estimate(struct buffer *out, const char *key, const struct estimate *estimate)
{
	json_begin_object(out, key);
	json_put_real(out, "value", estimate->value);
	json_put_real(out, "low", estimate->low);
	json_put_real(out, "high", estimate->high);
	json_end_object(out);
}

static void put_pair(struct buffer *out, const struct side_pair *pair)
{
	json_begin_object(out, NULL);
	json_put_string(out, "before", pair->before->name);
	json_put_string(out, "after", pair->after->name);
	json_put_bool(out, "core_types_differ", pair->core_types_differ);
	json_begin_array(out, "changes");
	vec_for_each(row, &pair->rows) {
		json_begin_object(out, NULL);
		json_put_series_id(out, &row->series->id);
		json_put_string(out, "finding", finding_name(row->change.finding));
		json_put_string(out, "quality", quality_name(row_quality(row)));
		put_estimate(out, "percent", &row->change.percent);
		put_estimate(out, "difference", &row->change.difference);
		json_end_object(out);
	}
	json_end_array(out);
	json_end_object(out);
}

static void put_verdict(struct buffer *out, const struct comparison *comparison,
			const struct verdict *verdict)
{
	scoped_mem char *text = verdict_text(comparison, verdict);

	json_begin_object(out, NULL);
	json_put_string(out, "gate", verdict->gate->text);
	json_put_string(out, "side", verdict->side->name);
	json_put_series_id(out, verdict->id);
	json_put_bool(out, "failed", verdict->fails);
	json_put_string(out, "outcome", outcome_name(verdict->outcome));
	json_put_trust(out, verdict->trust.quality, &verdict->trust, json_put_real);
	json_put_string(out, "text", text);
	json_end_object(out);
}

void put_comparison_json(struct buffer *out, const struct comparison *comparison,
			 const struct comparison_style *style)
{
	json_begin_document(out, "comparison");
	json_put_string(out, "time", comparison->record->time);
	json_put_string(out, "baseline_time",
			comparison->baseline ? comparison->baseline->time : NULL);
	JSON_PUT_ARRAY(out, "sides", side, &comparison->sides, put_side(out, side));
	JSON_PUT_ARRAY(out, "pairs", pair, &comparison->pairs, put_pair(out, pair));
	JSON_PUT_ARRAY(out, "gates", verdict, &comparison->verdicts,
		       put_verdict(out, comparison, verdict));
	json_put_strings(out, "warnings", &comparison->warnings);
	json_end_document(out);
}
