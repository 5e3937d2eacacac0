# The kernels' files, embedded in the library.
CL_SOURCES = \
	cl/matrix.cl

libcore_la_SOURCES += \
	src/compute/opencl/matrix.h \
	src/compute/opencl/runtime.h \
	src/compute/opencl/sources.h

nodist_libcore_la_SOURCES += cl_sources.c
CLEANFILES += cl_sources.c
EXTRA_DIST += $(CL_SOURCES) src/compute/opencl/embed.sh

cl_sources.c: $(CL_SOURCES) src/compute/opencl/embed.sh src/compute/opencl/local.mk
	$(AM_V_GEN)$(SHELL) $(srcdir)/src/compute/opencl/embed.sh $(srcdir) $(CL_SOURCES) >$@.tmp
	$(AM_V_at)mv $@.tmp $@
