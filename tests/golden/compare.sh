# SPDX-License-Identifier: BSD-2-Clause
# shellcheck shell=bash
# Comparisons, gates and saved runs.
machine rig
script '' 'speed 100' 'speed 120' 'speed 101' 'speed 123' 'speed 99' 'speed 119'
formats 'text json' --compare -r 3 -e cycles true 'true b'
hstat --compare -r 3 true 'true b'
hstat --compare -r 3 --metric-only -e cycles,instructions true 'true b'
hstat --compare -r 3 --hybrid-merge -e cycles,instructions true 'true b'
hstat --compare -r 2 -e cs true 'true b' 'true c'
formats 'text json' --compare -r 3 -e cs --fail-if 'cs > +5%' --fail-if 'cs > +20%' \
	--fail-if 'cs < 10' true 'true b'
hstat --compare -r 3 -e cs --fail-if 'cs > +21%' --fail-unsure true 'true b'
hstat -x, -e cycles,instructions --fail-if 'cpu_atom/ipc < 1' true
hstat -e cycles --fail-if 'cycels > 1' true
hstat -e cycles --fail-if 'residency > 1' true
hstat -x, --compare true true
hstat --compare true false

script '' 'speed 100' 'speed 101' 'speed 99' 'speed 180' 'speed 100'
hstat -x, -r 5 -e task-clock,cycles,instructions --save base.json true
show base.json
script '' 'speed 100' 'speed 102; count *@[23]@ enabled=5'
hstat -r 2 -e task-clock,cycles,cs --baseline base.json --fail-if 'cycles > +2%' true
hstat --cputype core --no-scale -e cycles --baseline base.json true

script 'count cpu_atom/cycles*@3@ running=0; count cpu_core/cycles* running=40; notice detached touches=cs'
hstat -x, -e cycles,cs --save marked.json --fail-if 'cycles > 1' true
show marked.json
formats 'text json' -e cycles,cs --baseline marked.json --fail-if 'cs > +1%' true
script 'count cpu_atom/cycles* running=0'
hstat -x, -e cycles --save gap.json --fail-if 'cycles > 1' true
show gap.json
script 'refuse 0x800000005; count *@[23]@ enabled=0'
hstat -x, -e branch-misses --save unused.json --fail-if 'branch-misses < 1' true
show unused.json
script ''
hstat -x, -e cpu_core/cycles/,cpu_atom/cycles/,cpu_core/r12/,cpu_atom/r12/ --save joined.json true
show joined.json

script 'cgroup web; cgroup a"b/é'
hstat -x, -C 0-1 -A --for-each-cgroup 'web,a"b/é' -e cs,cs --save scopes.json true
show scopes.json
hstat -C 0-1 -A --for-each-cgroup 'web,a"b/é' -e cs --baseline scopes.json true
script 'thread main id=70'
hstat -x, -p 70 --per-thread -e cs --save threads.json true
show threads.json
script 'prog on_open id=31; count * runs=50'
hstat -x, -b 31 -e cycles --save progs.json --fail-if 'cpu_core/cycles_per_run > 1' true
show progs.json

machine zen4
script '' 'speed 100' 'speed 120'
hstat --compare -r 1 -e cycles,instructions --fail-if 'ipc < -1%' true 'true b'
machine vm
hstat --compare -r 1 -e cycles,cs --fail-if 'cycles > +1%' true 'true b'
