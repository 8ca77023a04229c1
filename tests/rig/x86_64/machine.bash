# SPDX-License-Identifier: BSD-2-Clause
# The x86 machine, for ../guest: simulated PMUs, and a serial line besides the console.
# shellcheck shell=bash disable=SC2034,SC2154

tty=ttyS1

# Sets qemu and adds to kernel_args; puts busybox and what else the machine needs in $root.
machine_prepare() {
	local paths
	need qemu-system-x86_64
	paths=$("$rig/x86_64/prepare" "$kernel")
	cp "${paths#*$'\n'}" "$root/"
	copy_in "$(command -v busybox)=/bin/busybox"
	# hstat loads libpfm4 with dlopen(), so ldd does not list it.
	[[ ! -e /usr/lib/x86_64-linux-gnu/libpfm.so.4 ]] ||
		copy_in /usr/lib/x86_64-linux-gnu/libpfm.so.4=/usr/lib/libpfm.so.4

	# One host thread: with one for each CPU, about one boot in four hangs. No -icount: with it,
	# QEMU 7.2 lets a busy CPU starve the others, and the second CPU never comes up.
	qemu=(
		qemu-system-x86_64 -accel 'tcg,thread=single' -smp "$cpus" -m 2G
		-cpu "max,vendor=GenuineIntel,family=6,model=$model,stepping=2,la57=off"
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
