# SPDX-License-Identifier: BSD-2-Clause
# shellcheck shell=bash
# Markdown, and the CSV of comparisons. tests/cli/reports.bats has HTML.
machine rig
hstat --format=markdown true
hstat --format=markdown -e cycles,instructions --fail-if 'cpu_atom/ipc < 1' true
hstat --format=markdown -e cycles -r 2 --fail-if 'cycles < 1' true
hstat --format=markdown -e cycles false
hstat --format=markdown -a -e cycles -I 1 --interval-count 2
script 'count cpu_atom/cycles* running=50; notice cpu-online touches=cpu_core/instr*'
hstat --format=markdown -a -e cycles,instructions true
script 'cgroup web; cgroup @db'
hstat --format=markdown -a -e cycles --for-each-cgroup x true
script '' 'speed 100' 'speed 120' 'speed 101' 'speed 123' 'speed 99' 'speed 119'
formats 'markdown csv' --compare -r 3 -e cycles --fail-if 'cycles > +5%' true 'true b'
hstat --format=markdown --compare -r 3 -e cycles true 'true b'
formats 'text markdown' --compare -r 3 -e cycles,instructions --param n=1,2 'true {n}'
