/* The level of the drift search. A section's blocks lie in the scratch from its first bin on. */
#include <math.h>
#include <string.h>

#include "compute/cpu/drift.h"

enum {
    TASK_BLOCKS = 256
};

typedef struct {
    const float *means, *fine;
    oz_sections sections;
    oz_broad_rule rule;
    size_t section_tasks;
    float *blocks, *smooth, *level;
} level_job;

/* The blocks from `first` up to `end` of one section. */
typedef struct {
    size_t first_bin, bins, blocks, first, end;
} block_run;

OZ_INLINE block_run run_of(const level_job *job, size_t task)
{
    const oz_bin_run section = oz_section_at(job->sections, (uint32_t)(task / job->section_tasks));
    const uint32_t bins = section.end - section.first;
    const size_t blocks = oz_broad_blocks(&job->rule, bins);
    const size_t first = task % job->section_tasks * TASK_BLOCKS;
    return (block_run){section.first, bins, blocks, first, OZ_MIN(first + TASK_BLOCKS, blocks)};
}

OZ_INLINE size_t block_bins(const level_job *job, const block_run *run, size_t block)
{
    return block + 1 < run->blocks ? job->rule.block_bins
                                   : run->bins - block * job->rule.block_bins;
}

OZ_INLINE size_t reach_of(const block_run *run, size_t block)
{
    return OZ_MIN(OZ_MIN(block, run->blocks - 1 - block), (size_t)OZ_BROAD_REACH);
}

OZ_INLINE void mean_blocks(void *context, size_t task, unsigned worker)
{
    (void)worker;
    const level_job *job = context;
    const block_run run = run_of(job, task);
    for (size_t block = run.first; block < run.end; block++) {
        const size_t first = run.first_bin + block * job->rule.block_bins;
        const size_t bins = block_bins(job, &run, block);
        const float share = 1 / (float)bins;
        float mean = 0;
        for (size_t bin = first; bin < first + bins; bin++) {
            const bool is_line = job->means[bin] > job->rule.clean_high * job->fine[bin];
            mean += share * (is_line ? job->fine[bin] : job->means[bin]);
        }
        job->blocks[run.first_bin + block] = mean;
    }
}
OZ_CPU_TASK(mean_blocks)

/* The greatest value with at most `rank` below it. */
OZ_INLINE float value_of_rank(const float *values, size_t count, size_t rank)
{
    float found = 0;
    for (size_t i = 0; i < count; i++) {
        uint32_t below = 0;
        for (size_t j = 0; j < count; j++)
            below += values[j] < values[i];
        found = below <= rank && values[i] > found ? values[i] : found;
    }
    return found;
}

OZ_INLINE void smooth_blocks(void *context, size_t task, unsigned worker)
{
    (void)worker;
    const level_job *job = context;
    const block_run run = run_of(job, task);
    const float *blocks = job->blocks + run.first_bin;
    const float low = job->rule.is_cutout ? value_of_rank(blocks, run.blocks, run.blocks / 8) : 0;
    for (size_t block = run.first; block < run.end; block++) {
        const size_t reach = reach_of(&run, block);
        const float value =
            job->rule.is_cutout ? low : value_of_rank(blocks + block - reach, 2 * reach + 1, reach);
        job->smooth[run.first_bin + block] =
            OZ_CLAMP(job->rule.scale * value, OZ_LEAST_LEVEL, FLT_MAX);
    }
}
OZ_CPU_TASK(smooth_blocks)

OZ_INLINE float bend_at(const float *smooth, size_t block, size_t reach)
{
    return fabsf((smooth[block - reach] / 2 + smooth[block + reach] / 2) / smooth[block] - 1);
}

OZ_INLINE bool is_at_step(const level_job *job, const block_run *run, size_t block)
{
    bool found = false;
    for (size_t near = OZ_MAX(block, 2U) - 1; near <= block + 1 && near + 1 < run->blocks; near++)
        found |= bend_at(job->smooth + run->first_bin, near, 1) > job->rule.step;
    return found;
}

OZ_INLINE bool is_plain(const level_job *job, const block_run *run, size_t block)
{
    const float *blocks = job->blocks + run->first_bin;
    const float *smooth = job->smooth + run->first_bin;
    const size_t reach = reach_of(run, block);
    float dips = 0;
    const size_t first = block - OZ_MIN(block, (size_t)OZ_DIP_REACH);
    const size_t end = OZ_MIN(block + OZ_DIP_REACH + 1, run->blocks);
    for (size_t near = first; near < end; near++) {
        const float miss = blocks[near] / smooth[near] - 1;
        dips += OZ_MIN(miss, 0) * miss;
    }
    return job->rule.is_cutout ||
           (reach >= OZ_END_BLOCKS && bend_at(smooth, block, reach) <= job->rule.bend &&
            dips <= job->rule.dips * (float)(end - first));
}

OZ_INLINE void spread_blocks(void *context, size_t task, unsigned worker)
{
    (void)worker;
    const level_job *job = context;
    const block_run run = run_of(job, task);
    const float *smooth = job->smooth + run.first_bin;
    const float per_bin = 1 / (float)job->rule.block_bins;
    for (size_t block = run.first; block < run.end; block++) {
        const size_t first = run.first_bin + block * job->rule.block_bins;
        const int bins = (int)block_bins(job, &run, block);
        if (is_at_step(job, &run, block)) {
            memcpy(job->level + first, job->means + first, (size_t)bins * sizeof(float));
            continue;
        }
        const float hump = is_plain(job, &run, block) ? 0 : OZ_BROAD_HUMP;
        const float *fine = job->fine + first;
        const float own = smooth[block];
        const float before = own - smooth[block - (block > 0)];
        const float after = smooth[block + (block + 1 < run.blocks)] - own;
        float *level = job->level + first;
        for (int i = 0; i < bins; i++) {
            const float offset = ((float)i + 0.5F) * per_bin - 0.5F;
            const float broad = own + offset * (offset < 0 ? before : after);
            level[i] = fine[i] > hump * broad ? broad : fine[i];
        }
    }
}
OZ_CPU_TASK(spread_blocks)

void oz_cpu_broad_level(oz_backend *backend, const oz_buffer *means, const oz_buffer *fine,
                        oz_sections sections, const oz_broad_rule *rule, oz_buffer *level,
                        oz_buffer *scratch)
{
    if (oz_cpu_failed(backend))
        return;
    float *blocks = oz_cpu_data(scratch);
    level_job job = {.means = oz_cpu_data(means),
                     .fine = oz_cpu_data(fine),
                     .sections = sections,
                     .rule = *rule,
                     .section_tasks =
                         OZ_CEIL_DIV(oz_broad_blocks(rule, sections.section_bins), TASK_BLOCKS),
                     .blocks = blocks,
                     .smooth = blocks + sections.bins,
                     .level = oz_cpu_data(level)};
    const size_t tasks = oz_section_count(sections) * job.section_tasks;
    oz_cpu_run(backend, &mean_blocks_task, &job, tasks);
    oz_cpu_run(backend, &smooth_blocks_task, &job, tasks);
    oz_cpu_run(backend, &spread_blocks_task, &job, tasks);
}
