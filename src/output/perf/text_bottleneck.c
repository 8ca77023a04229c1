// SPDX-License-Identifier: BSD-2-Clause
/* --topdown=auto in text: each core type's path down the tree, and what its last node means. */
#include <sys/param.h>

#include "output/escape.h"
#include "output/perf/text_row.h"
#include "report/bottleneck.h"

#define INDENT "   "

enum {
	USUAL_COLUMNS = 80,
	WIDEST_SENTENCE = 100,
};

/* tma_memory_bound is "memory". */
static void put_step(struct buffer *out, const struct metric_value *node)
{
	scoped_mem char *name = str_dup(str_after(node->info->name, "tma_") ?: node->info->name);

	if (str_ends_with(name, "_bound"))
		name[strlen(name) - strlen("_bound")] = '\0';
	put_printable(out, name);
	put_fmt(out, " %s%.0f%%", quality_sign(node->quality), node->value);
}

static void put_path(const struct output_ctx *ctx, const struct bottleneck *found,
		     const char *title, int width)
{
	const char *meaning =
		found->path.n ? found->path.at[found->path.n - 1]->info->meaning : NULL;
	struct buffer *out = ctx->out;
	size_t indent = strlen(INDENT) + width + 2, start;

	put(out, INDENT);
	start = out->n;
	put_printable(out, title);
	paint(out, start, COLOUR_BOLD);
	align_left(out, start, width);
	put(out, "  ");
	vec_for_each(node, &found->path) {
		put(out, node == found->path.at ? "" : " > ");
		put_step(out, *node);
	}
	if (found->goes_deeper)
		put(out, " > ...");
	put(out, found->path.n ? "\n" : "nothing is over its threshold\n");
	if (!meaning || !*meaning)
		return;
	put_repeated(out, ' ', indent);
	put_wrapped(out, meaning, indent, MIN(ctx->columns ?: USUAL_COLUMNS, WIDEST_SENTENCE));
	put_char(out, '\n');
}

static char *path_title(const struct scope *scope, const struct pmu *core)
{
	scoped_mem char *name = scope_title(scope);

	return str_fmt("%s%s%s", name, *name ? " " : "", core->name);
}

void text_bottlenecks(const struct output_ctx *ctx)
{
	bool is_first = true;

	vec_for_each(scope, &ctx->report->scopes) {
		int width = 0;

		vec_for_each(core, &ctx->info->cores) {
			scoped_mem char *title = path_title(scope, *core);

			width = MAX(width, (int)strlen(title));
		}
		vec_for_each(core, &ctx->info->cores) {
			scoped(bottleneck) struct bottleneck found =
				bottleneck_find(ctx->report, scope, *core);
			scoped_mem char *title = path_title(scope, *core);

			if (!found.has_values)
				continue;
			put(ctx->out, is_first ? "\n" : "");
			is_first = false;
			put_path(ctx, &found, title, width);
		}
	}
}
