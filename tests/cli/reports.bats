# SPDX-License-Identifier: BSD-2-Clause
# --format=markdown and --format=html, as a real renderer and a real browser read them.
# The counts come from the script of tests/golden/README.md.
load ../lib/common
load ../lib/dashboards
load ../machines/machines

HOSTILE=(
	'<script>x</script>' '"><img src=x>' '&amp;' '*a* _b_ ~~c~~' '`a` ``b' '[a](b) ![c](d) [^1]'
	'a|b a\|b \ c' '@user #12 :smile: www.example.org' '$x$' '# a' '1. a' '`@a|`' '日本語'
)

setup() {
	cd "$BATS_TEST_TMPDIR" || return
}

# scripted SCRIPT ARG...
scripted() {
	use_machine rig
	SCRIPT=$1 scripted-hstat "${@:2}" 3</dev/null
}

browse() {
	chromium --headless --no-sandbox --disable-gpu --user-data-dir="$PWD/profile" \
		--disable-background-networking --host-resolver-rules='MAP * ~NOTFOUND' "$@" 2>>browser.log
}

# hostile FORMAT: a comparison whose sides are named for each of the hostile texts.
hostile() {
	hstat --format="$1" -e cs -r 1 --fail-if 'cs < 0' "${HOSTILE[@]/#/--name=}" \
		--compare "${HOSTILE[@]/*/true}"
}

# text_of <HTML: a line for each cell, without its markup.
text_of() {
	sed 's/<t[dh][ >]/\n&/g' | sed 's/<[^>]*>//g; s/&lt;/</g; s/&gt;/>/g; s/&quot;/"/g; s/&amp;/\&/g'
}

# tags <HTML
tags() {
	grep -o '<[a-z][a-z0-9]*' | tr -d '<' | sort -u | xargs
}

@test "in Markdown, names stay text" {
	need cmark-gfm
	local name
	hostile markdown | cmark-gfm --unsafe -e table -e autolink -e strikethrough -e footnotes >page
	assert_equal "$(tags <page)" 'code h3 li strong table tbody td th thead tr ul'
	for name in "${HOSTILE[@]}"; do
		text_of <page | grep -qxF -- "$name" || fail "no cell is $name"
	done
	refute_contains "$(sed 's|<code>[^<]*</code>||g' page)" @user
}

@test "in a browser, names stay text, and the page has a light and a dark look" {
	need_plain_build
	need chromium
	local name
	hostile html >page.html
	browse --dump-dom page.html | sed '/<style>/,/<\/style>/d; s/ aria-label="[^"]*"//' >dom
	assert_equal "$(tags <dom)" \
		'b body div figcaption figure h1 h2 head html li meta p path svg table tbody td text th title tr ul'
	for name in "${HOSTILE[@]}"; do
		text_of <dom | grep -qxF -- "$name" || fail "no cell is $name"
	done
	browse --screenshot=light.png --window-size=500,300 page.html
	browse --screenshot=dark.png --window-size=500,300 --force-dark-mode page.html
	[[ -s light.png && -s dark.png ]]
	run -1 cmp -s light.png dark.png
}

# figure TITLE <HTML
figure() {
	tr -d '\n' | sed 's/<figure>/\n/g' | grep -F "<b>$1</b>"
}

# heights CLASS <FIGURE: the values that a path's points stand for, read off the y axis.
heights() {
	awk -v class="$1" '{
		for (rest = $0; match(rest, /y="[0-9.]+" text-anchor="end">[0-9.]+/); rest = substr(rest, RSTART + RLENGTH)) {
			split(substr(rest, RSTART, RLENGTH), tick, /[">]+/)
			if (!n++) { y0 = tick[2] - 4; v0 = tick[5] }
			y1 = tick[2] - 4; v1 = tick[5]
		}
		match($0, "class=\"" class "\" d=\"[^\"]*")
		n = split(substr($0, RSTART, RLENGTH), points, /[ML]/)
		for (i = 2; i <= n; i++) {
			split(points[i], xy, /[ h]/)
			printf "%.1f\n", v0 + (xy[2] - y0) * (v1 - v0) / (y1 - y0)
		}
	}' | xargs
}

@test "intervals are drawn at their values, for each core type, with their marks" {
	local rates='count *cycles* rate=1000; count *instructions* rate=2000'
	use_machine rig
	printf '%s\n' '' 'count cpu_core/instructions* rate=3000' 'count cpu_atom/* running=50' >reads
	SCRIPT="$rates; count cpu_atom/instructions* rate=500" scripted-hstat --format=html -a \
		-e cycles,instructions -I 1 --interval-count 3 >page 3<reads
	figure 'ipc from instructions' <page >ipc
	assert_matches "$(<ipc)" '"c0">P<.*"c1">E<.*"c5">total<'
	assert_equal "$(heights 'line c0' <ipc)" '2.0 3.0 2.0'
	assert_equal "$(heights 'line c1' <ipc)" '0.5 0.5 0.5'
	assert_equal "$(heights 'estimated c0' <ipc)" '0.0'
	# CPUs 0 and 1 have three tenths of the script's time.
	assert_equal "$(figure 'share of the time (%)' <page | heights 'line c0' | cut -c-2)" 30
}

@test "top-down is a stacked bar for each core type" {
	scripted 'count *slots* rate=1000; count *cycles* rate=200; count *topdown-* rate=0;
		count *-retiring* rate=400; count *-bad-spec* rate=100; count *-fe-bound* rate=200;
		count *-be-bound* rate=300' --format=html --topdown -a true >page
	figure 'all slots' <page >bars
	assert_contains "$(<bars)" '>P</text>'
	assert_contains "$(<bars)" '<title>tma_retiring: 40.0%'
	# The parts of the first bar follow each other, and are as wide as their shares.
	grep -o '<rect [^>]*><title>[^%]*' bars | awk -F'"' '$6 == (y = y ? y : $6) {
		sub(/.*: /, "", $11); scale = scale ? scale : $8 / $11; n++
		if ((end && ($4 - end) ^ 2 > 0.1) || ($8 / scale - $11) ^ 2 > 0.1) exit 1
		end = $4 + $8
	} END { if (n != 4) exit 1 }'
}

@test "a sweep is plotted over its values, with a dot for each run" {
	need_tracepoints
	hstat --format=html -e syscalls:sys_enter_write -r 3 --param n=2,6,4 \
		--compare 'dd if=/dev/zero of=/dev/null status=none count={n}' >page
	figure syscalls:sys_enter_write <page >plot
	assert_equal "$(heights 'line c0' <plot)" '2.0 6.0 4.0'
	assert_equal "$(heights 'dots c0' <plot)" '2.0 2.0 2.0'
	assert_matches "$(<plot)" '>n=2<.*>n=6<.*>n=4<'
}

@test "what cannot be one page is refused" {
	for option in --append '-r 0'; do
		# shellcheck disable=SC2086
		run -125 hstat --format=html -o page $option true
		assert_contains "$output" 'writes one page'
	done
}

@test "the GitHub Actions job is valid, and its comparison runs" {
	need_plain_build
	need actionlint
	recipe compare 'In GitHub Actions' 1 >job.yml
	actionlint job.yml
	mkdir old new
	printf '#!/bin/sh\nexec dd if=/dev/zero of=/dev/null status=none count=1 bs=%s\n' 8M >old/bench
	sed s/8M/16M/ old/bench >new/bench
	chmod +x ./*/bench
	sed -n '/^ *hstat -e/,/SUMMARY/p' job.yml >step
	GITHUB_STEP_SUMMARY=summary run -123 bash step
	assert_matches "$(head -n 1 summary)" '^### Failed'
	assert_matches "$(<summary)" 'FAILED\*\* \| --fail-if .max-rss > \+10%. \| in change, max-rss changed by \+[5-9][0-9]\.'
	run -123 hstat --diff runs.json runs.json --fail-if 'max-rss > 16000'
}
