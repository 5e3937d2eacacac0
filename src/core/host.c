#include "core/host.h"

#include <limits.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/numbers.h"

#define GROUP_ROOT "/sys/fs/cgroup"
#define NO_LIMIT UINT64_MAX

/* The positive number in the given field of a one-line file, or NO_LIMIT. */
static uint64_t read_field(const char *folder, const char *name, unsigned field)
{
    char text[PATH_MAX + 32];
    snprintf(text, sizeof text, "%s/%s", folder, name);
    FILE *file = fopen(text, "re");
    if (!file)
        return NO_LIMIT;
    const char *at = fgets(text, sizeof text, file);
    fclose(file);
    for (; at && field > 0; field--)
        at = strchr(at + 1, ' ');
    long long value = at ? strtoll(at, NULL, 10) : 0;
    return value > 0 ? (uint64_t)value : NO_LIMIT;
}

static uint64_t whole_cpus(uint64_t quota, uint64_t period)
{
    return quota == NO_LIMIT || period == NO_LIMIT ? NO_LIMIT : OZ_CEIL_DIV(quota, period);
}

static uint64_t cpu_limit(const char *folder)
{
    return whole_cpus(read_field(folder, "cpu.max", 0), read_field(folder, "cpu.max", 1));
}

static uint64_t memory_limit(const char *folder)
{
    return read_field(folder, "memory.max", 0);
}

/* The tightest limit of this process's group (version 2) and of those above it. */
static uint64_t group_limit(uint64_t (*limit_of)(const char *folder))
{
    char folder[PATH_MAX] = GROUP_ROOT;
    FILE *file = fopen("/proc/self/cgroup", "re");
    if (file) {
        char line[PATH_MAX / 2];
        while (fgets(line, sizeof line, file)) {
            line[strcspn(line, "\n")] = '\0';
            if (strncmp(line, "0::", 3) == 0)
                snprintf(folder, sizeof folder, GROUP_ROOT "%s", line + 3);
        }
        fclose(file);
    }
    uint64_t tightest = NO_LIMIT;
    for (; strlen(folder) >= strlen(GROUP_ROOT); *strrchr(folder, '/') = '\0') {
        uint64_t limit = limit_of(folder);
        tightest = OZ_MIN(tightest, limit);
    }
    return tightest;
}

unsigned oz_cpu_count(void)
{
    long count = sysconf(_SC_NPROCESSORS_ONLN);
#ifdef CPU_COUNT
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0)
        count = CPU_COUNT(&allowed);
#endif
    uint64_t version_1 = whole_cpus(read_field(GROUP_ROOT "/cpu", "cpu.cfs_quota_us", 0),
                                    read_field(GROUP_ROOT "/cpu", "cpu.cfs_period_us", 0));
    uint64_t version_2 = group_limit(cpu_limit);
    return (unsigned)OZ_MIN((uint64_t)OZ_MAX(count, 1), OZ_MIN(version_1, version_2));
}

uint64_t oz_host_memory(void)
{
    uint64_t installed = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
    uint64_t version_1 = read_field(GROUP_ROOT "/memory", "memory.limit_in_bytes", 0);
    uint64_t version_2 = group_limit(memory_limit);
    return OZ_MIN(installed, OZ_MIN(version_1, version_2));
}
