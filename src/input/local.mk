libcore_la_SOURCES += \
	src/input/auxi.c src/input/auxi.h \
	src/input/bands.c \
	src/input/channels.c src/input/channels.h \
	src/input/descriptor.c \
	src/input/foreign.c src/input/foreign.h \
	src/input/name.c src/input/name.h \
	src/input/raw.c \
	src/input/reader.c src/input/reader.h \
	src/input/recording.c src/input/recording.h \
	src/input/riff.c src/input/riff.h \
	src/input/sigmf.c src/input/sigmf.h \
	src/input/sigmf_meta.c src/input/sigmf_meta.h \
	src/input/sound.c \
	src/input/source.c src/input/source.h \
	src/input/stored.c src/input/stored.h \
	src/input/tar.c src/input/tar.h \
	src/input/wav.c
