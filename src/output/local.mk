libcore_la_SOURCES += \
	src/output/csv.c \
	src/output/date.c \
	src/output/fields.c src/output/fields.h \
	src/output/format.h \
	src/output/headers.h \
	src/output/jsonl.c \
	src/output/samples.c src/output/samples.h \
	src/output/sigmf.c \
	src/output/sigmf_meta.c \
	src/output/stats.c \
	src/output/table.c \
	src/output/tar.c \
	src/output/text.c src/output/text.h \
	src/output/wav.c \
	src/output/writer.c
