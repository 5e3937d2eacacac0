libcore_la_SOURCES += \
	src/compute/cpu/avx2.c src/compute/cpu/avx2.h \
	src/compute/cpu/bank.h src/compute/cpu/bank_avx2.c src/compute/cpu/bank_avx512.c \
	src/compute/cpu/bank_passes.h src/compute/cpu/bank_portable.c \
	src/compute/cpu/column_fft.h \
	src/compute/cpu/composed.c \
	src/compute/cpu/cpu.c src/compute/cpu/cpu.h \
	src/compute/cpu/crests.c \
	src/compute/cpu/dechirp.h \
	src/compute/cpu/drift.h \
	src/compute/cpu/drift_level.c \
	src/compute/cpu/drift_ridges.c \
	src/compute/cpu/drift_tree.c \
	src/compute/cpu/filter_bank.c \
	src/compute/cpu/folds.c \
	src/compute/cpu/gaussians.c \
	src/compute/cpu/level.c src/compute/cpu/level.h \
	src/compute/cpu/level_fit.c \
	src/compute/cpu/level_gains.c \
	src/compute/cpu/likeness.c \
	src/compute/cpu/line_fft.c src/compute/cpu/line_fft.h \
	src/compute/cpu/matrix.h \
	src/compute/cpu/memory.c \
	src/compute/cpu/planner.h \
	src/compute/cpu/rounding.c src/compute/cpu/rounding.h \
	src/compute/cpu/samples.h \
	src/compute/cpu/select.c src/compute/cpu/select.h \
	src/compute/cpu/select_sums.c \
	src/compute/cpu/series.c src/compute/cpu/series.h \
	src/compute/cpu/sorting.h \
	src/compute/cpu/spectra.c \
	src/compute/cpu/sweep.c \
	src/compute/cpu/table_avx2.c src/compute/cpu/table_avx512.c \
	src/compute/cpu/table_fft.c src/compute/cpu/table_fft.h \
	src/compute/cpu/table_passes.h src/compute/cpu/table_portable.c \
	src/compute/cpu/thinning.c \
	src/compute/cpu/transform.h \
	src/compute/cpu/unpack.c \
	src/compute/cpu/whiten.c \
	src/compute/cpu/whole.c
