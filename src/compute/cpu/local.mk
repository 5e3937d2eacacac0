libcore_la_SOURCES += \
	src/compute/cpu/cpu.c src/compute/cpu/cpu.h \
	src/compute/cpu/memory.c
