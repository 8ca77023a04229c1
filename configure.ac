# SPDX-License-Identifier: BSD-2-Clause
AC_PREREQ([2.69])
AC_INIT([hstat], [0.1.0])
AC_CONFIG_SRCDIR([pmu/machine/Makemodule.am])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIRS([build-aux])
AC_CONFIG_HEADERS([config.h])
AC_CANONICAL_HOST
AM_INIT_AUTOMAKE([1.14 foreign subdir-objects tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])

dnl HSTAT_MISSING(WHAT, DEBIAN, FEDORA, ARCH): note a missing package. All are reported together.
AC_DEFUN([HSTAT_MISSING], [missing="$missing
  $1: install $2 (apt), $3 (dnf) or $4 (pacman)"])

m4_ifndef([PKG_PROG_PKG_CONFIG], [m4_fatal([pkg.m4 is missing: install pkgconf])])
m4_ifndef([LT_INIT], [m4_fatal([libtool.m4 is missing: install libtool])])

AC_PROG_CC
LT_INIT
AC_CHECK_TOOL([OBJCOPY], [objcopy], [objcopy])
AC_SYS_LARGEFILE
AC_DEFINE([_GNU_SOURCE], [1], [hstat is written for Linux and uses GNU extensions.])
PKG_PROG_PKG_CONFIG
AS_IF([test -z "$PKG_CONFIG"], [HSTAT_MISSING([pkg-config], [pkgconf], [pkgconf], [pkgconf])])

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [make compiler warnings errors])])
WARN_CFLAGS="-Wall -Wextra -Wshadow -Wstrict-prototypes -Wvla -Wformat-security"
WARN_CFLAGS="$WARN_CFLAGS -Wno-unused-parameter -Wno-missing-field-initializers"
AS_IF([test "$enable_werror" = yes], [WARN_CFLAGS="$WARN_CFLAGS -Werror"])
AC_SUBST([WARN_CFLAGS])

AC_SEARCH_LIBS([argp_parse], [argp], [],
	[HSTAT_MISSING([argp], [libc6-dev], [glibc-devel], [glibc])])
AC_SEARCH_LIBS([dlopen], [dl])
AC_SEARCH_LIBS([pthread_create], [pthread])
PKG_CHECK_MODULES([JSONC], [json-c >= 0.15], [],
	[HSTAT_MISSING([json-c 0.15], [libjson-c-dev], [json-c-devel], [json-c])])

# Relocating libpfm4's tables would double the start-up time, so it is not linked.
AC_CHECK_HEADER([perfmon/pfmlib.h], [],
	[HSTAT_MISSING([libpfm4], [libpfm4-dev], [libpfm-devel], [libpfm])])
AC_DEFINE([LIBPFM_SONAME], ["libpfm.so.4"], [The name under which libpfm4 is loaded on first use.])

AC_ARG_ENABLE([bpf],
	[AS_HELP_STRING([--disable-bpf], [leave out BPF counters; needs no clang, bpftool or libbpf])],
	[], [enable_bpf=yes])
AC_ARG_VAR([CLANG], [the compiler for BPF programs])
AC_ARG_VAR([BPFTOOL], [the bpftool that makes skeletons])
AS_IF([test "$enable_bpf" = yes], [
	missing_before=$missing
	PKG_CHECK_MODULES([LIBBPF], [libbpf >= 1.0], [],
		[HSTAT_MISSING([libbpf 1.0], [libbpf-dev], [libbpf-devel], [libbpf])])
	PKG_CHECK_MODULES([LIBELF], [libelf], [],
		[HSTAT_MISSING([libelf], [libelf-dev], [elfutils-libelf-devel], [libelf])])
	# --function loads libdw and Zydis on first use. libiberty has no shared library.
	AC_CHECK_HEADER([elfutils/libdwfl.h], [],
		[HSTAT_MISSING([libdw], [libdw-dev], [elfutils-devel], [libelf])])
	AS_IF([test "$host_cpu" = x86_64], [AC_CHECK_HEADER([Zydis/Disassembler.h], [],
		[HSTAT_MISSING([Zydis 4], [libzydis-dev], [zydis-devel], [zydis])])])
	AC_CHECK_HEADERS([libiberty/demangle.h demangle.h], [break])
	AC_CHECK_LIB([iberty], [rust_demangle], [DEMANGLER_LIBS=-liberty],
		[HSTAT_MISSING([libiberty], [libiberty-dev], [binutils-devel], [binutils])])
	AC_CHECK_PROG([CLANG], [clang], [clang])
	AS_IF([! ${CLANG:-false} --version >/dev/null 2>&1],
		[HSTAT_MISSING([clang], [clang], [clang], [clang])])
	AS_IF([test -z "$BPFTOOL"], [AC_PATH_PROG([BPFTOOL], [bpftool], [], [$PATH:/usr/sbin:/sbin])])
	AS_IF([! ${BPFTOOL:-false} version >/dev/null 2>&1],
		[HSTAT_MISSING([bpftool], [bpftool], [bpftool], [bpf])])
	AS_IF([test "$missing" != "$missing_before"], [missing="$missing
  (--disable-bpf builds without any of those that BPF needs)"])

	AC_C_BIGENDIAN([bpf_target=bpfeb], [bpf_target=bpfel])
	AS_CASE([$host_cpu],
		[x86_64 | i?86], [bpf_arch=x86], [aarch64*], [bpf_arch=arm64], [arm*], [bpf_arch=arm],
		[powerpc*], [bpf_arch=powerpc], [riscv*], [bpf_arch=riscv], [s390*], [bpf_arch=s390],
		[loongarch*], [bpf_arch=loongarch], [mips*], [bpf_arch=mips], [bpf_arch=$host_cpu])
	# The BPF target has no system headers of its own. It borrows those of the machine that
	# hstat is built for, which in a cross build only the C compiler knows.
	bpf_includes=$(LC_ALL=C $CC $CPPFLAGS $CFLAGS -v -E -x c /dev/null 2>&1 |
		sed -n '/^#include <...> search/,/^End of search/s/^ /-idirafter /p' | tr '\n' ' ')
	AC_SUBST([BPF_TARGET_FLAGS], ["--target=$bpf_target -D__TARGET_ARCH_$bpf_arch $bpf_includes"])
	AC_DEFINE([HAVE_BPF], [1], [Define to build the BPF back end.])
])
AM_CONDITIONAL([HAVE_BPF], [test "$enable_bpf" = yes])

# Mapping four shared libraries is a sixth of a short run, which uses none of them.
AC_ARG_ENABLE([static-libs],
	[AS_HELP_STRING([--disable-static-libs],
		[link libbpf, libelf, zlib and json-c dynamically, even where archives exist])],
	[], [enable_static_libs=yes])
HELPER_LIBS="$LIBBPF_LIBS $LIBELF_LIBS $JSONC_LIBS"
AS_IF([test "$enable_static_libs" = yes && test -z "$missing"], [
	modules=json-c symbol=json_tokener_parse
	AS_IF([test "$enable_bpf" = yes], [modules="libbpf libelf json-c" symbol=bpf_object__open_mem])
	archives=$($PKG_CONFIG --static --libs $modules | sed -E 's/ -(lm|l?pthread|ldl)\b//g')
	libs_before=$LIBS
	LIBS="-Wl,-Bstatic $archives -Wl,-Bdynamic -lm $LIBS"
	AC_CHECK_FUNC([$symbol], [HELPER_LIBS="-Wl,-Bstatic $archives -Wl,-Bdynamic"],
		[enable_static_libs=no])
	LIBS=$libs_before
])
HELPER_LIBS="$HELPER_LIBS $DEMANGLER_LIBS"
AC_SUBST([HELPER_LIBS])

AC_ARG_ENABLE([exporter],
	[AS_HELP_STRING([--disable-exporter],
		[leave out hstat-exporter (default: build it if libmicrohttpd is found)])],
	[], [enable_exporter=auto])
AS_IF([test "$enable_exporter" != no], [
	PKG_CHECK_MODULES([MHD], [libmicrohttpd >= 0.9.71], [enable_exporter=yes], [
		AS_IF([test "$enable_exporter" = yes],
			[HSTAT_MISSING([libmicrohttpd], [libmicrohttpd-dev], [libmicrohttpd-devel],
				[libmicrohttpd])])
		enable_exporter="no (install libmicrohttpd-dev, or your system's libmicrohttpd)"])
])
AM_CONDITIONAL([HAVE_EXPORTER], [test "$enable_exporter" = yes])

AC_ARG_ENABLE([top],
	[AS_HELP_STRING([--disable-top], [leave out hstat-top (default: build it if ncurses is found)])],
	[], [enable_top=auto])
AS_IF([test "$enable_top" != no], [
	PKG_CHECK_MODULES([NCURSES], [ncursesw], [enable_top=yes], [
		AS_IF([test "$enable_top" = yes],
			[HSTAT_MISSING([ncurses], [libncurses-dev], [ncurses-devel], [ncurses])])
		enable_top="no (install libncurses-dev, or your system's ncurses)"])
])
AM_CONDITIONAL([HAVE_TOP], [test "$enable_top" = yes])

AC_ARG_WITH([pmu-events],
	[AS_HELP_STRING([--with-pmu-events=SOURCE],
		[install the vendors' events and metrics from a kernel's source tree or tarball])],
	[], [with_pmu_events=no])
AS_IF([test "$with_pmu_events" != no], [
	AS_IF([test ! -e "$with_pmu_events"],
		[AC_MSG_ERROR([--with-pmu-events needs the path of a kernel's source tree or tarball])])
	AC_SUBST([PMU_EVENTS], [$(realpath -s -- "$with_pmu_events")])
	# A cross build cannot run the program that makes the indexes.
	AS_IF([test "$cross_compiling" = yes], [AC_SUBST([GET_EVENTS_FLAGS], [--no-index])])
])
AM_CONDITIONAL([WITH_PMU_EVENTS], [test "$with_pmu_events" != no])

PKG_CHECK_MODULES([CMOCKA], [cmocka], [unit_tests=yes],
	[unit_tests="no (install libcmocka-dev, or your system's cmocka)"])
AM_CONDITIONAL([HAVE_CMOCKA], [test "$unit_tests" = yes])

AS_IF([test -n "$missing"], [AC_MSG_ERROR([missing packages:$missing])])

AC_CONFIG_FILES([src/lib/hstat.pc Makefile])
AC_OUTPUT
AC_MSG_NOTICE([hstat $PACKAGE_VERSION
  BPF counters:    $enable_bpf
  hstat-exporter:  $enable_exporter
  hstat-top:       $enable_top
  vendor data:     $with_pmu_events
  static libs:     $enable_static_libs
  unit tests:      $unit_tests])
