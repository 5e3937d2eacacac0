libcore_la_SOURCES += \
	src/core/array.c src/core/array.h \
	src/core/ascii.c src/core/ascii.h \
	src/core/atomic_file.c src/core/atomic_file.h \
	src/core/bessel.h \
	src/core/bit_planes.c src/core/bit_planes.h \
	src/core/bitshuffle.c src/core/bitshuffle.h \
	src/core/bounds.h \
	src/core/bytes.h \
	src/core/c_locale.c src/core/c_locale.h \
	src/core/chance.c src/core/chance.h \
	src/core/clock.h \
	src/core/error.c src/core/error.h \
	src/core/escape.c src/core/escape.h \
	src/core/folder.c src/core/folder.h \
	src/core/headroom.h \
	src/core/host.c src/core/host.h \
	src/core/info.h \
	src/core/inline.h \
	src/core/json.c src/core/json.h \
	src/core/json_text.c src/core/json_text.h \
	src/core/keeper.h \
	src/core/keyed.c src/core/keyed.h \
	src/core/names.c src/core/names.h \
	src/core/numbers.h \
	src/core/options_json.c src/core/options_json.h \
	src/core/order.h \
	src/core/pages.c src/core/pages.h \
	src/core/parse.c src/core/parse.h \
	src/core/path.c src/core/path.h \
	src/core/pool.c src/core/pool.h \
	src/core/sample.c src/core/sample.h \
	src/core/sigproc.c src/core/sigproc.h \
	src/core/state.c src/core/state.h \
	src/core/text_stream.c src/core/text_stream.h \
	src/core/texts.c src/core/texts.h \
	src/core/version.c \
	src/core/window.c src/core/window.h

if HAVE_HDF5
libcore_la_SOURCES += src/core/libhdf5.c src/core/libhdf5.h
endif
