# SPDX-License-Identifier: BSD-2-Clause
# Flags and rules. Each folder's Makemodule.am adds its files to the lists below. Needs GNU make.

AUTOMAKE_OPTIONS = nostdinc
ACLOCAL_AMFLAGS = -I build-aux
ARFLAGS = cr

includes = -iquote . -iquote src -iquote $(srcdir) -iquote $(srcdir)/src
AM_CPPFLAGS = -include config.h $(includes) -DHSTAT_DATADIR='"$(pkgdatadir)"' \
	$(JSONC_CFLAGS) $(LIBBPF_CFLAGS) $(LIBELF_CFLAGS)
# Each file is compiled once, and serves the programs and the shared library alike.
AM_CFLAGS = -std=gnu11 -fPIC -fno-semantic-interposition $(WARN_CFLAGS)
# Binding all symbols at the start is quicker than binding each at its first use.
AM_LDFLAGS = -Wl,--as-needed,-z,now
# Only the public library needs libtool, which is slow, and would move -Bstatic in HELPER_LIBS.
LINK = $(CCLD) $(AM_CFLAGS) $(CFLAGS) $(AM_LDFLAGS) $(LDFLAGS) -o $@
LDADD = libcore.a $(HELPER_LIBS) -lm

# Everything but the main() files, so that the programs and the tests link the same code.
noinst_LIBRARIES = libcore.a
libcore_a_SOURCES =
nodist_libcore_a_SOURCES =
# Each X.bpf.c listed here becomes X.skel.h, which declares struct X_bpf.
bpf_programs =
EXTRA_LIBRARIES =
bin_PROGRAMS =
dist_man_MANS =
dist_pkgdata_DATA =
BUILT_SOURCES =
CLEANFILES =
EXTRA_DIST =

include src/util/Makemodule.am
include pmu/machine/Makemodule.am
include pmu/event/Makemodule.am
include pmu/metric/Makemodule.am
include src/plan/Makemodule.am
include bpf/Makemodule.am
include src/count/Makemodule.am
include src/count/bpf/Makemodule.am
include src/count/code/Makemodule.am
include src/count/self/Makemodule.am
include src/report/Makemodule.am
include src/measure/Makemodule.am
include src/output/Makemodule.am
include src/run/Makemodule.am
include src/compare/Makemodule.am
include src/selftest/Makemodule.am
include src/lib/Makemodule.am
include src/cli/Makemodule.am
include src/exporter/Makemodule.am
include src/top/Makemodule.am
include src/get-events/Makemodule.am
include contrib/Makemodule.am
include schema/Makemodule.am
include tests/Makemodule.am

bashcompletiondir = $(datadir)/bash-completion/completions
zshcompletiondir = $(datadir)/zsh/site-functions
dist_bashcompletion_DATA = contrib/completion/hstat contrib/completion/hstat-top
dist_zshcompletion_DATA = contrib/completion/_hstat

# $(call find,PATTERN...): the matching files of the source tree, named from its top.
find = $(patsubst $(srcdir)/%,%,$(wildcard $(addprefix $(srcdir)/,$1)))

# The man pages send their readers to these.
doc_DATA = $(call find,docs/*.md docs/*.svg)

EXTRA_DIST += LICENSE .ci .clang-format .clang-tidy .shellcheckrc docs scripts \
	debian/changelog debian/control debian/copyright debian/rules debian/source \
	$(call find,debian/*.install debian/*.symbols debian/not-installed) \
	$(call find,*.md bench bpf/*.bpf.c) \
	$(filter-out %.skel.h,$(call find,bpf/*.h))

if HAVE_BPF
skeletons = $(bpf_programs:.bpf.c=.skel.h)
endif
BPF_CFLAGS = $(BPF_TARGET_FLAGS) -std=gnu11 -mcpu=v3 -O2 -g -fdebug-prefix-map=$(abs_srcdir)=. \
	$(WARN_CFLAGS) $(includes) $(LIBBPF_CFLAGS)
bpf_products = $(foreach suffix,.bpf.d .bpf.debug.o .bpf.o .skel.h,$(1:.bpf.c=$(suffix)))
CLEANFILES += $(call bpf_products,$(bpf_programs))

# Linking drops the DWARF that -g brings along with the BTF.
%.skel.h: %.bpf.c
	$(AM_V_GEN)$(MKDIR_P) $(@D)
	$(AM_V_at)$(CLANG) $(BPF_CFLAGS) -MMD -MP -MT $@ -MF $*.bpf.d -c -o $*.bpf.debug.o $<
	$(AM_V_at)$(BPFTOOL) gen object $*.bpf.o $*.bpf.debug.o
	$(AM_V_at)$(BPFTOOL) gen skeleton $*.bpf.o >$@

$(libcore_a_OBJECTS): | config.h $(skeletons) $(BUILT_SOURCES)
-include $(wildcard bpf/*.d)

# make pmu/machine/cpuset.tidy: clang-tidy on one file, with the flags that it is built with.
# The analyzer follows a fifth as many paths as by default, to keep the tests short.
TIDY = clang-tidy --quiet $(addprefix --extra-arg=,-Xclang -analyzer-config -Xclang max-nodes=45000)
%.bpf.tidy: %.bpf.c
	$(AM_V_at)$(TIDY) $< -- $(BPF_CFLAGS)
%.tidy: %.c | config.h $(skeletons) $(tool_skeletons) $(BUILT_SOURCES)
	$(AM_V_at)$(TIDY) $< -- $(AM_CPPFLAGS) $(TEST_CPPFLAGS) -I$(srcdir)/src/lib $(MHD_CFLAGS) \
		$(NCURSES_CFLAGS) $(AM_CFLAGS)

.DELETE_ON_ERROR:
