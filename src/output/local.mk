libcore_la_SOURCES += \
	src/output/csv.c \
	src/output/date.c \
	src/output/fields.c src/output/fields.h \
	src/output/format.h \
	src/output/jsonl.c \
	src/output/sigmf.c \
	src/output/stats.c \
	src/output/table.c \
	src/output/text.c src/output/text.h \
	src/output/writer.c
