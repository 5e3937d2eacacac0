libcore_la_SOURCES += \
	src/compute/cpu/cpu.c src/compute/cpu/cpu.h \
	src/compute/cpu/matrix.h \
	src/compute/cpu/memory.c \
	src/compute/cpu/samples.h \
	src/compute/cpu/select.c \
	src/compute/cpu/spectra.c \
	src/compute/cpu/transform.h \
	src/compute/cpu/whole.c
