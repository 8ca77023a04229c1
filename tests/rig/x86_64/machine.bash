# SPDX-License-Identifier: BSD-2-Clause
# The x86 machine, for ../guest: simulated PMUs, and a serial line besides the console.
# shellcheck shell=bash disable=SC2034,SC2154

tty=ttyS1

# Sets identity, the CPU that QEMU presents, and completes module_args.
describe_pmus() {
	local behaviour
	case $vendor in
	intel) identity=vendor=GenuineIntel,family=6,model=${model:-151} ;;
	amd)
		identity=vendor=AuthenticAMD,family=25,model=${model:-33}
		((threads == 1)) || die "QEMU does not emulate AMD's threads"
		module_args+=' amd=1'
		: "${pmus:=cpu:0-$((cpus - 1)):4000:2000:6}"
		;;
	*) die "--vendor is intel or amd" ;;
	esac
	for behaviour in $behaviours; do
		[[ $behaviour =~ ^(constraints|cstate|fractions|idle|offcore|tsc|watchdog)$ ]] ||
			die "--with knows no $behaviour"
		module_args+=" $behaviour=1"
	done
	module_args+=" uncore=$uncore${pmus:+ pmus=$pmus}"
}

# Sets topology: a package for each CPU of --uncore.
describe_topology() {
	local range packages=0
	for range in ${uncore//,/ }; do
		packages=$((packages + ${range#*-} - ${range%-*} + 1))
	done
	((cpus % (packages * threads) == 0)) ||
		die "$cpus CPUs do not make $packages equal packages with $threads threads to a core"
	topology=$cpus,sockets=$packages,cores=$((cpus / packages / threads)),threads=$threads
}

# Sets qemu and adds to kernel_args; puts busybox and what else the machine needs in $root.
machine_prepare() {
	local paths identity topology library
	need qemu-system-x86_64
	describe_pmus
	describe_topology
	paths=$("$rig/x86_64/prepare" "$kernel")
	cp "${paths#*$'\n'}" "$root/"
	copy_in "$(command -v busybox)=/bin/busybox"
	# hstat loads these with dlopen(), so ldd does not list them.
	for library in /usr/lib/x86_64-linux-gnu/lib{pfm.so.4,dw.so.1,Zydis.so.4.?}; do
		[[ ! -e $library ]] || copy_in "$library=/usr/lib/${library##*/}"
	done

	# One host thread: with one for each CPU, about one boot in four hangs. No -icount: with it,
	# QEMU 7.2 lets a busy CPU starve the others, and the second CPU never comes up.
	qemu=(
		qemu-system-x86_64 -accel 'tcg,thread=single' -smp "$topology" -m 2G
		-cpu "max,$identity,stepping=2,la57=off"
		-kernel "${paths%$'\n'*}" -serial "file:$dir/console" -serial "pipe:$dir/line"
	)
	kernel_args+=(console=ttyS0 nmi_watchdog=0 tsc=reliable no_timer_check)
}

# copy_libraries PROGRAM
copy_libraries() {
	local library
	for library in $(ldd "$1" 2>/dev/null | grep -o '/[^ ]*'); do
		[[ -e $root$library ]] || install -D "$library" "$root$library"
	done
}
