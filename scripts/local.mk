EXTRA_PROGRAMS += scripts/bench/floor
scripts_bench_floor_SOURCES = scripts/bench/floor.c
scripts_bench_floor_LDADD = $(OPENCL_LIBS)
CLEANFILES += scripts/bench/floor
