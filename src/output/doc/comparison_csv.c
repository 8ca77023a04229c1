// SPDX-License-Identifier: BSD-2-Clause
/* A comparison as one table: a row for each mean, each change and each verdict. */
#include <math.h>

#include "output/doc/comparison.h"
#include "output/doc/comparison_words.h"
#include "output/escape.h"

/* Each row puts these groups of fields in turn. A column for each --param follows them. */
#define ID_TITLES "record,side,reference,kind,name,pmu,subject,place,occurrence"
#define MEAN_TITLES ",unit,status,runs,mean,stddev,min,max"
#define CHANGE_TITLES \
	",finding,percent,percent_low,percent_high,difference,difference_low,difference_high"
#define GATE_TITLES ",gate,outcome,failed"

static void put_text(struct buffer *out, const char *text)
{
	put_char(out, ',');
	put_csv_field(out, text ?: "");
}

static void put_number(struct buffer *out, long double value)
{
	put_char(out, ',');
	if (isfinite(value))
		put_real(out, value);
}

static void leave_empty(struct buffer *out, const char *titles)
{
	for (; *titles; titles++)
		if (*titles == ',')
			put_char(out, ',');
}

static void put_mean(struct buffer *out, const struct series_stats *stats)
{
	if (!stats) {
		leave_empty(out, MEAN_TITLES);
		return;
	}
	put_text(out, stats->series->unit);
	put_text(out, status_name(stats->series->status));
	put_number(out, stats->summary.n);
	put_number(out, stats->summary.mean);
	put_number(out, stats->summary.deviation);
	put_number(out, stats->summary.min);
	put_number(out, stats->summary.max);
}

static void put_estimate(struct buffer *out, const struct estimate *estimate)
{
	put_number(out, estimate->value);
	put_number(out, estimate->low);
	put_number(out, estimate->high);
}

static void put_change(struct buffer *out, const struct change *change)
{
	if (!change) {
		leave_empty(out, CHANGE_TITLES);
		return;
	}
	put_text(out, finding_name(change->finding));
	put_estimate(out, &change->percent);
	put_estimate(out, &change->difference);
}

static void put_gate(struct buffer *out, const struct verdict *verdict)
{
	if (!verdict) {
		leave_empty(out, GATE_TITLES);
		return;
	}
	put_text(out, verdict->gate->text);
	put_text(out, outcome_name(verdict->outcome));
	put_text(out, verdict->fails ? "true" : "false");
}

/* What a row lacks is NULL. */
struct comparison_row {
	const char *record;
	const struct compared_side *side, *reference;
	const struct series_id *id;
	enum quality quality;
	const struct series_stats *stats;
	const struct change *change;
	const struct verdict *verdict;
};

static void put_row(struct buffer *out, const struct facts *parameters, struct comparison_row row)
{
	put(out, row.record);
	put_text(out, row.side->name);
	put_text(out, row.reference ? row.reference->name : NULL);
	put_text(out, series_kind_names[row.id->kind]);
	put_text(out, row.id->name);
	put_text(out, row.id->pmu);
	put_text(out, row.id->subject);
	put_text(out, row.id->place);
	put_number(out, row.id->occurrence);
	put_mean(out, row.stats);
	put_change(out, row.change);
	put_gate(out, row.verdict);
	put_text(out, quality_name(row.quality));
	vec_for_each(parameter, parameters)
		put_text(out, facts_get(&row.side->side->parameters, parameter->name));
	put_char(out, '\n');
}

void put_comparison_csv(struct buffer *out, const struct comparison *comparison,
			const struct comparison_style *style)
{
	const struct facts *parameters = &comparison->record->sides.at[0].parameters;

	put(out, ID_TITLES MEAN_TITLES CHANGE_TITLES GATE_TITLES ",quality");
	vec_for_each(parameter, parameters) {
		scoped_mem char *title = str_fmt("param_%s", parameter->name);

		put_text(out, title);
	}
	put_char(out, '\n');
	vec_for_each(side, &comparison->sides)
		vec_for_each(stats, &side->stats)
			put_row(out, parameters,
				(struct comparison_row){ "mean", side, NULL, &stats->series->id,
							 stats->quality, stats });
	vec_for_each(pair, &comparison->pairs)
		vec_for_each(row, &pair->rows)
			put_row(out, parameters,
				(struct comparison_row){ "change", pair->after, pair->before,
							 &row->series->id, row_quality(row),
							 .change = &row->change });
	vec_for_each(verdict, &comparison->verdicts)
		put_row(out, parameters,
			(struct comparison_row){ "gate", verdict->side, NULL, verdict->id,
						 verdict->trust.quality, .verdict = verdict });
}
