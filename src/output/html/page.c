// SPDX-License-Identifier: BSD-2-Clause
#include "output/html/page.h"

/* The classes c0 to c5 colour a chart's lines. They stay apart for colour-blind readers. */
static const char style[] =
	":root{color-scheme:light dark;--paper:#fff;--ink:#1b1f24;--dim:#59626d;--rule:#d5dae0;"
	"--red:#b3261e;--green:#17702f;--yellow:#8a5a00;"
	"--c0:#0072b2;--c1:#c85400;--c2:#00845f;--c3:#a8488a;--c4:#7a6a00;--c5:#59626d}\n"
	"@media(prefers-color-scheme:dark){:root{--paper:#14171b;--ink:#e4e8ec;--dim:#a0a9b4;"
	"--rule:#353c45;--red:#ff8a80;--green:#6fd68a;--yellow:#f0c050;"
	"--c0:#56b4e9;--c1:#f5a03c;--c2:#3ccb9c;--c3:#e08fc0;--c4:#d9cf55;--c5:#a0a9b4}}\n"
	"body{max-width:76rem;margin:0 auto;padding:0 1rem 2rem;background:var(--paper);"
	"color:var(--ink);font:1rem/1.45 system-ui,sans-serif;overflow-wrap:anywhere}\n"
	"h1{font-size:1.4rem}h2{font-size:1.1rem;margin-top:2rem}\n"
	".table{overflow-x:auto;margin:1rem 0}\n"
	"table{border-collapse:collapse;font-size:.9rem;font-variant-numeric:tabular-nums}\n"
	"th,td{padding:.2rem .6rem;border-bottom:1px solid var(--rule);text-align:left;"
	"white-space:pre}\n"
	".right{text-align:right}.span{white-space:pre-wrap;min-width:14rem}.span:empty{min-width:0}\n"
	".bold{font-weight:600}.dim,ul,p{color:var(--dim)}.red{color:var(--red);font-weight:600}"
	".green{color:var(--green)}.yellow{color:var(--yellow)}\n"
	".charts{display:grid;gap:1.5rem;"
	"grid-template-columns:repeat(auto-fill,minmax(min(22rem,100%),1fr))}\n"
	"figure{margin:0}figcaption{font-size:.9rem}figcaption b{margin-right:.8rem}\n"
	"figcaption span{display:inline-block;margin-right:.8rem}"
	"figcaption span::before{content:'\\25a0\\a0';color:var(--c)}\n"
	"svg{display:block;width:100%}svg text{fill:var(--dim);font-size:12px}\n"
	"path{fill:none;stroke:var(--c);stroke-width:1.5;stroke-linecap:round;"
	"stroke-linejoin:round}rect{fill:var(--c);stroke:var(--paper)}\n"
	".c0{--c:var(--c0)}.c1{--c:var(--c1)}.c2{--c:var(--c2)}.c3{--c:var(--c3)}"
	".c4{--c:var(--c4)}.c5{--c:var(--c5)}\n"
	".grid{stroke:var(--rule);stroke-width:1}.range{opacity:.25}.dots{stroke-width:5;opacity:.55}"
	".interval{stroke:var(--ink)}.estimated{stroke:var(--yellow);stroke-width:4}"
	".incomplete{stroke:var(--red);stroke-width:4}svg .inside{fill:var(--paper)}\n";

void put_html(struct buffer *out, const char *text)
{
	scoped_mem char *printable = str_printable(text);

	for (const char *at = printable; *at; at++) {
		if (strchr("&<>\"'", *at))
			put_fmt(out, "&#%d;", *at);
		else
			put_char(out, *at);
	}
}

void html_element(struct buffer *out, const char *tag, const char *text)
{
	put_fmt(out, "<%s>", tag);
	put_html(out, text);
	put_fmt(out, "</%s>\n", tag);
}

void html_begin(struct buffer *out, const char *title)
{
	put(out, "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
		 "<meta name=\"viewport\" content=\"width=device-width,initial-scale=1\">\n"
		 "<meta http-equiv=\"Content-Security-Policy\" "
		 "content=\"default-src 'none'; style-src 'unsafe-inline'\">\n");
	put(out, "<title>hstat: ");
	put_html(out, title);
	put(out, "</title>\n");
	put_fmt(out, "<style>\n%s</style>\n", style);
}

static void put_cell(struct buffer *out, const struct table_cell *cell, size_t columns)
{
	static const char *const colours[] = {
		[COLOUR_NONE] = "",	   [COLOUR_BOLD] = " bold",   [COLOUR_DIM] = " dim",
		[COLOUR_RED] = " red",	   [COLOUR_GREEN] = " green", [COLOUR_YELLOW] = " yellow",
		[COLOUR_MAGENTA] = " red", [COLOUR_CYAN] = " bold",
	};
	static const char *const aligns[] = {
		[ALIGN_LEFT] = "left",
		[ALIGN_RIGHT] = "right",
		[ALIGN_SPAN] = "span",
	};

	put_fmt(out, "<%s class=\"%s%s\"", cell->is_title ? "th" : "td", aligns[cell->align],
		colours[cell->colour]);
	if (cell->align == ALIGN_SPAN)
		put_fmt(out, " colspan=\"%zu\"", columns - cell->column);
	put_char(out, '>');
	put_repeated(out, ' ', 4 * (size_t)cell->depth);
	put_html(out, cell->text);
}

void html_table(struct buffer *out, const struct table *table)
{
	size_t columns = table_nr_columns(table);

	if (!columns)
		return;
	put(out, "<div class=\"table\"><table>");
	vec_for_each(cell, &table->cells) {
		if (!cell->column)
			put(out, "<tr>");
		put_cell(out, cell, columns);
	}
	put(out, "</table></div>\n");
}

void html_list(struct buffer *out, const struct strings *items)
{
	if (!items->n)
		return;
	put(out, "<ul>\n");
	vec_for_each(item, items)
		html_element(out, "li", *item);
	put(out, "</ul>\n");
}
