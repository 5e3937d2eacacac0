libcore_la_SOURCES += \
	src/compute/backend.h \
	src/compute/benchmark.c \
	src/compute/dechirp.h \
	src/compute/device.c \
	src/compute/drift.h \
	src/compute/level.h \
	src/compute/matrix.h \
	src/compute/select.h \
	src/compute/series.h \
	src/compute/series/finder.h \
	src/compute/spectra.h \
	src/compute/sweep.h \
	src/compute/unpack.h
