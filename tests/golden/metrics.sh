# SPDX-License-Identifier: BSD-2-Clause
# shellcheck shell=bash
# Ratios, -M, --metric-only and top-down.
machine rig
formats 'text x j json csv prometheus' -M ipc true
formats 'text x j' --metric-only true
formats 'text x csv' --metric-only --hybrid-merge -e cycles,instructions,branches,branch-misses true
formats 'text x' --metric-only -e cycles,cycles:u,cycles,instructions,task-clock true
formats 'text x' --metric-only -e cs true
formats 'text x j csv' --hybrid-merge true
formats 'text x j json' --topdown true
formats 'text x' --hybrid-merge -M TopdownL1,ipc true
hstat --topdown -M ipc true
hstat --topdown -C 1-2 -A true
hstat --topdown -a --per-socket -I 10 --interval-count 1
hstat -d true

script 'count *topdown-retiring* rate=4000000000; count cpu_core/* running=50'
formats 'text csv' --topdown true
script 'count cpu_core/* running=0'
formats 'text x j' true
script 'paranoid 2'
formats 'text x' --topdown true
formats 'text x' --metric-only -M ipc,ghz true
formats 'text json' -M ghz true

machine server
script ''
hstat --topdown -a -I 10 --interval-count 1
formats 'text x' --topdown --td-level 2 true
formats 'text x' true
