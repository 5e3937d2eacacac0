ozma_SOURCES = \
	src/cli/commands.h \
	src/cli/main.c \
	src/cli/messages.c src/cli/messages.h \
	src/cli/options.c src/cli/options.h \
	src/cli/spelling.c src/cli/spelling.h \
	src/cli/values.c src/cli/values.h

EXTRA_PROGRAMS += ozma
ozma_LDADD = libozma.la
