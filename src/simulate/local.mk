libcore_la_SOURCES += \
	src/simulate/bandpass.c src/simulate/bandpass.h \
	src/simulate/emitter.c src/simulate/emitter.h \
	src/simulate/encode.c src/simulate/encode.h \
	src/simulate/envelope.h \
	src/simulate/guppi.c src/simulate/guppi.h \
	src/simulate/local_noise.c src/simulate/local_noise.h \
	src/simulate/noise.c src/simulate/noise.h \
	src/simulate/powers.c \
	src/simulate/render.c \
	src/simulate/samples.c \
	src/simulate/signals.c src/simulate/signals.h \
	src/simulate/simulation.c src/simulate/simulation.h \
	src/simulate/trace.c src/simulate/trace.h \
	src/simulate/vector.h \
	src/simulate/write.c
