# SPDX-License-Identifier: BSD-2-Clause
# The arm64 machine, for ../guest. Its one serial line is the console too.
# shellcheck shell=bash disable=SC2034,SC2154

tty=ttyAMA0
sysroot=$rig_cache/arm64/sysroot
# The device tree that `prepare` makes describes this board.
board=(
	qemu-system-aarch64 -accel tcg -machine 'virt,gic-version=3,its=off' -cpu cortex-a72
	-smp 4 -m 512
)

# QEMU's own device tree has one PMU over all CPUs, and gives them no capacities.
use_one_pmu() {
	need clang ld.lld
	clang --target=aarch64-none-elf -fuse-ld=lld -nostdlib -Wl,-Ttext=0,-N \
		-o "$dir/two-designs" "$rig/arm64/two-designs.S"
	qemu+=(-machine virtualization=on -device "loader,file=$dir/two-designs,cpu-num=0")
}

# Sets qemu and adds to kernel_args; puts busybox and what else the machine needs in $root.
machine_prepare() {
	local folder library
	"$rig/arm64/prepare" >/dev/null
	folder=$("$rig/get-kernel" arm64 "$kernel")
	copy_in "$sysroot/bin/busybox=/bin/busybox"
	for library in libpfm.so.4 libdw.so.1; do
		copy_in "$sysroot/usr/lib/aarch64-linux-gnu/$library=/lib/$library"
	done
	# QEMU's PMU counts instructions only with -icount.
	qemu=(
		"${board[@]}" -icount 'shift=0,sleep=off' -serial "pipe:$dir/line"
		-kernel "$folder/vmlinuz"
	)
	case ${behaviours# } in
	'') qemu+=(-dtb "$rig_cache/arm64/hybrid.dtb") ;;
	one-pmu) use_one_pmu ;;
	*) die "--with knows only one-pmu on arm64" ;;
	esac
	# Only a panic, which a warning becomes, may write to the line.
	kernel_args+=(console=ttyAMA0 loglevel=1)
}

# copy_libraries PROGRAM
copy_libraries() {
	local name path
	for name in $(LC_ALL=C readelf -d "$1" 2>/dev/null | sed -n 's/.*(NEEDED).*\[\(.*\)\]/\1/p'); do
		for path in "$sysroot"/{,usr/}lib/aarch64-linux-gnu/"$name"; do
			[[ ! -e $path || -e $root/lib/$name ]] || copy_in "$path=/lib/$name"
		done
	done
}
