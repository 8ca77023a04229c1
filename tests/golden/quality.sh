# SPDX-License-Identifier: BSD-2-Clause
# shellcheck shell=bash
# Every status, reason and quality, and what --strict makes of them.
machine rig
script 'count *cycles*@[02]@ running=50; count *instructions*@3@ running=0'
formats 'text x j json csv prometheus' -a --strict -e cycles,instructions true
formats 'text x j' -a --metric-only -e cycles,instructions true
hstat -a --no-scale -e cycles true
script 'count cpu_atom/* running=0'
formats 'text x j json csv prometheus' --strict -e cycles true
formats 'text x j' --hybrid-merge -e cycles true
formats 'text x json' --cputype atom -M ipc true
script 'count *@[23]@ enabled=0'
formats 'text x json csv' --strict -e cycles true
script 'count *@3@ enabled=0; offline 3'
formats 'text x json' -C 2-3 -A -e cs true
script 'refuse 0x800000005'
formats 'text x j json csv' --strict -e branch-misses true
formats 'text x' --hybrid-merge -e branch-misses true
formats 'text x csv' --strict -M branch_miss_rate true
script 'counters 1'
formats 'text x json' -M ipc true
script ''
formats 'text x json' --strict -e r1234 true
script 'notice cpu-online cpu=2 touches=*cycles*; notice guests-excluded'
formats 'text x j json csv prometheus' -C 1-2 -A --strict -e cycles true
formats 'text x j' -a --metric-only -e cycles,instructions true
formats 'text x' -I 10 --interval-count 2 -a -e cycles
script 'cgroup web; cgroup db; notice cgroup-late subject=db touches=*'
formats 'text json' -a --for-each-cgroup web,db -e cs true
script 'notice time-mismatch touches=*'
hstat -e cycles,task-clock true
hstat --quiet --strict -e cs true

machine vm
script ''
formats 'text x j json csv prometheus' --strict -e cycles,cs true
formats 'text x json' -M ipc true
