/* Crests on an OpenCL device. All lengths share one set of work buffers. */
#include "compute/opencl/crests.h"

#include <stdlib.h>

#include "compute/opencl/fft.h"

#define JOINING_ITEMS 256
#define LARGEST_TEAM 32U
#define COSINES 0 /* the place of their chain: no spectrum has a length of 2^0 */
#define CHAINS 32

struct oz_crests {
    oz_fft_chain chains[CHAINS]; /* by the logarithm of the length */
    uint64_t work_bytes[2], part_bytes;
    oz_buffer *work[2], *parts;
};

static void plan_chain(oz_cl *cl, const oz_crest_spec *spec, oz_crests *crests, unsigned place)
{
    const bool is_cosines = place == COSINES;
    const oz_transform_spec samples = {.type = {OZMA_F32, .is_complex = true},
                                       .channels = 1,
                                       .length = is_cosines ? spec->cosine_length : 1U << place,
                                       .average = 1,
                                       .window = OZMA_WINDOW_RECT,
                                       .scale = 1,
                                       .most_rates = spec->most_planes};
    oz_fft_chain *chain = &crests->chains[place];
    for (uint32_t items = oz_fft_best_group(cl); items > 0 && !oz_cl_failed(cl); items /= 2) {
        oz_fft_shape shape = is_cosines ? oz_fft_choose_stages(cl, samples.length, items)
                                        : oz_fft_choose_shape(cl, samples.length, items);
        if (oz_fft_build(cl, &samples, &shape, is_cosines ? OZ_FFT_LOAD_ROWS : OZ_FFT_LOAD_SAMPLES,
                         is_cosines ? OZ_FFT_STORE_COSINES : OZ_FFT_STORE_PEAKS, chain))
            break;
    }
    if (oz_cl_failed(cl))
        return;
    uint64_t rows = (uint64_t)spec->most_planes * (spec->most_cells / samples.length);
    uint64_t work = rows * samples.length * (is_cosines ? sizeof(cl_float) : sizeof(cl_float2));
    for (unsigned i = 0; i < OZ_MIN(chain->shape.stage_count - 1, 2); i++)
        crests->work_bytes[i] = OZ_MAX(crests->work_bytes[i], work);
    uint64_t parts = rows * oz_fft_row_parts(chain) * sizeof(cl_float2);
    crests->part_bytes = OZ_MAX(crests->part_bytes, parts);
}

/* All but the buffers. Only a compiled kernel knows its limits, so this builds the programs. */
static oz_crests *plan(oz_cl *cl, const oz_crest_spec *spec)
{
    oz_crests *crests = calloc(1, sizeof *crests);
    if (!crests) {
        (void)oz_out_of_memory(oz_cl_error(cl));
        return NULL;
    }
    for (unsigned place = 0; place < CHAINS; place++)
        if (place == COSINES ? spec->cosine_length : spec->lengths >> place & 1)
            plan_chain(cl, spec, crests, place);
    return crests;
}

static uint64_t crests_memory(oz_backend *backend, const oz_crest_spec *spec)
{
    oz_crests *crests = plan(oz_cl_of(backend), spec);
    uint64_t bytes =
        crests ? crests->work_bytes[0] + crests->work_bytes[1] + crests->part_bytes : 0;
    free(crests);
    return bytes;
}

static void destroy_crests(oz_backend *backend, oz_crests *crests)
{
    if (!crests)
        return;
    backend->memory->release(backend, crests->work[0]);
    backend->memory->release(backend, crests->work[1]);
    backend->memory->release(backend, crests->parts);
    free(crests);
}

static oz_crests *create_crests(oz_backend *backend, const oz_crest_spec *spec)
{
    oz_crests *crests = plan(oz_cl_of(backend), spec);
    if (!crests)
        return NULL;
    for (unsigned i = 0; i < 2 && crests->work_bytes[i] > 0; i++)
        crests->work[i] = backend->memory->allocate(backend, (size_t)crests->work_bytes[i]);
    crests->parts = backend->memory->allocate(backend, (size_t)crests->part_bytes);
    if (oz_cl_failed(oz_cl_of(backend))) {
        destroy_crests(backend, crests);
        return NULL;
    }
    return crests;
}

static void join_rows(oz_cl *cl, const oz_crests *crests, const oz_fft_chain *chain,
                      oz_planes shape, uint32_t bins, const oz_crest_output *output)
{
    oz_cl_program *program = oz_cl_get_program(cl, "phase.cl peaks.cl", NULL);
    oz_cl_kernel *kernel = oz_cl_get_kernel(cl, program, "join_rows");
    size_t items = oz_cl_group_size(kernel, JOINING_ITEMS);
    uint32_t parts = oz_fft_row_parts(chain);
    uint32_t team = 1;
    while (team < OZ_MIN(LARGEST_TEAM, items) && team * LARGEST_TEAM / 2 < parts)
        team *= 2;
    OZ_CL_LAUNCH(cl, kernel, oz_cl_groups(shape.planes, items), oz_cl_buffer(crests->parts),
                 oz_cl_uint(shape.rows), oz_cl_uint(parts), oz_cl_float(1.0F / (float)bins),
                 oz_cl_uint(team), oz_cl_buffer(output->means), oz_cl_buffer(output->peaks),
                 oz_cl_uint(output->at), oz_cl_local(items * sizeof(cl_float2)));
}

static oz_fft_buffers buffers_of(const oz_crests *crests, const oz_buffer *input,
                                 const oz_crest_output *output)
{
    return (oz_fft_buffers){.input = input,
                            .output = output->values,
                            .work = {crests->work[0], crests->work[1]},
                            .parts = crests->parts,
                            .rates = 1};
}

static void spectra(oz_backend *backend, oz_crests *crests, const oz_buffer *samples,
                    const oz_buffer *dechirps, uint32_t first, oz_planes shape,
                    const oz_crest_output *output)
{
    oz_cl *cl = oz_cl_of(backend);
    if (oz_cl_failed(cl))
        return;
    const oz_fft_chain *chain = &crests->chains[__builtin_ctz(shape.length)];
    oz_fft_buffers buffers = buffers_of(crests, samples, output);
    buffers.output_pitch = (uint64_t)shape.rows * shape.length;
    buffers.dechirps = dechirps;
    buffers.first_rate = first;
    buffers.rates = shape.planes;
    oz_fft_run(cl, chain, &buffers, (oz_fft_batch){0, shape.rows, 1, 1});
    join_rows(cl, crests, chain, shape, shape.length, output);
}

static void cosines(oz_backend *backend, oz_crests *crests, const oz_buffer *rows, oz_planes shape,
                    const oz_crest_output *output)
{
    oz_cl *cl = oz_cl_of(backend);
    if (oz_cl_failed(cl))
        return;
    const oz_fft_chain *chain = &crests->chains[COSINES];
    oz_fft_buffers buffers = buffers_of(crests, rows, output);
    oz_fft_run(cl, chain, &buffers, (oz_fft_batch){0, shape.planes * shape.rows, 1, 1});
    join_rows(cl, crests, chain, shape, shape.length / 2, output);
}

const oz_crest_ops oz_cl_crest_ops = {
    .memory = crests_memory,
    .create = create_crests,
    .destroy = destroy_crests,
    .spectra = spectra,
    .cosines = cosines,
};
