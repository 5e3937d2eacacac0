libcore_la_SOURCES += \
	src/simulate/bandpass.c src/simulate/bandpass.h \
	src/simulate/emitter.c src/simulate/emitter.h \
	src/simulate/encode.c src/simulate/encode.h \
	src/simulate/formats.h \
	src/simulate/noise.c src/simulate/noise.h \
	src/simulate/render.c \
	src/simulate/sigmf.c \
	src/simulate/simulation.c src/simulate/simulation.h \
	src/simulate/tar.c \
	src/simulate/vector.h \
	src/simulate/wav.c \
	src/simulate/write.c
