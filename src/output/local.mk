libcore_la_SOURCES += \
	src/output/text.c src/output/text.h
