/* Picks a format by the path's extension, and puts the samples into it. */
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "core/error.h"
#include "core/numbers.h"
#include "core/path.h"
#include "input/name.h"
#include "simulate/formats.h"

/* Writes all of one file. Small writes go unchecked, since the commit reports their failure. */
typedef ozma_status writer_fn(ozma_simulation *simulation, const char *path, oz_atomic_file *file,
                              ozma_error *error);

bool ozma_sample_type_of_path(const char *path, ozma_sample_type *type)
{
    oz_name name = oz_name_parse(path);
    if (name.has_type)
        *type = name.type;
    return name.has_type;
}

/* The length of `path`, which has an extension, without it. */
static int stem_length(const char *path)
{
    return (int)(oz_extension(path) - path) - 1;
}

static void put_zeros(oz_atomic_file *file, size_t count)
{
    while (count-- > 0)
        fputc(0, oz_atomic_file_stream(file));
}

static ozma_status write_headerless(ozma_simulation *simulation, const char *path,
                                    oz_atomic_file *file, ozma_error *error)
{
    ozma_sample_type implied;
    const char *name = ozma_sample_type_name(simulation->info.type);
    if (ozma_sample_type_of_path(path, &implied) &&
        strcmp(ozma_sample_type_name(implied), name) != 0)
        return oz_fail(error, OZMA_ERROR_USAGE, "%s: the name stands for %s samples, not %s", path,
                       ozma_sample_type_name(implied), name);
    return oz_write_samples(simulation, file, error);
}

static ozma_status write_wav(ozma_simulation *simulation, const char *path, oz_atomic_file *file,
                             ozma_error *error)
{
    unsigned char header[OZ_WAV_HEADER_MAX];
    size_t bytes;
    ozma_status status = oz_wav_header(&simulation->info, path, header, &bytes, error);
    if (status != OZMA_OK)
        return status;
    fwrite(header, 1, bytes, oz_atomic_file_stream(file));
    status = oz_write_samples(simulation, file, error);
    put_zeros(file, oz_data_bytes(&simulation->info) % 2);
    return status;
}

static void begin_member(oz_atomic_file *file, const char *path, const char *part, uint64_t bytes)
{
    /* The name is the archive's own, where that fits twice in a header. */
    enum {
        LONGEST_STEM = 43
    };
    const char *stem = oz_base_name(path);
    int length = stem_length(stem);
    if (length == 0 || length > LONGEST_STEM || stem[0] == '.') {
        stem = "simulation";
        length = (int)strlen(stem);
    }
    char name[100], header[OZ_TAR_BLOCK];
    snprintf(name, sizeof name, "%.*s/%.*s.sigmf-%s", length, stem, length, stem, part);
    oz_tar_header(name, bytes, header);
    fwrite(header, 1, sizeof header, oz_atomic_file_stream(file));
}

static void end_member(oz_atomic_file *file, uint64_t bytes)
{
    put_zeros(file, (size_t)(OZ_ROUND_UP(bytes, OZ_TAR_BLOCK) - bytes));
}

static ozma_status write_archive(ozma_simulation *simulation, const char *path,
                                 oz_atomic_file *file, ozma_error *error)
{
    char *metadata = oz_sigmf_metadata(simulation);
    if (!metadata)
        return oz_out_of_memory(error);
    begin_member(file, path, "meta", strlen(metadata));
    fputs(metadata, oz_atomic_file_stream(file));
    end_member(file, strlen(metadata));
    free(metadata);

    begin_member(file, path, "data", oz_data_bytes(&simulation->info));
    ozma_status status = oz_write_samples(simulation, file, error);
    end_member(file, oz_data_bytes(&simulation->info));
    put_zeros(file, 2 * OZ_TAR_BLOCK);
    return status;
}

static ozma_status finish(oz_atomic_file *file, ozma_status status, ozma_error *error)
{
    if (status == OZMA_OK)
        return oz_atomic_file_commit(file, error);
    oz_atomic_file_discard(file);
    return status;
}

static ozma_status write_file(ozma_simulation *simulation, const char *path, writer_fn *writer,
                              ozma_error *error)
{
    oz_atomic_file *file;
    ozma_status status = oz_atomic_file_open(path, &file, error);
    if (status == OZMA_OK)
        status = writer(simulation, path, file, error);
    return finish(file, status, error);
}

static char *with_extension(const char *path, const char *replacement)
{
    char *result;
    return asprintf(&result, "%.*s.%s", stem_length(path), path, replacement) < 0 ? NULL : result;
}

/* The metadata is written first and committed last, so that it never describes missing samples. */
static ozma_status write_pair(ozma_simulation *simulation, const char *path, ozma_error *error)
{
    char *meta_path = with_extension(path, "sigmf-meta");
    char *data_path = with_extension(path, "sigmf-data");
    char *metadata = oz_sigmf_metadata(simulation);
    oz_atomic_file *meta = NULL;
    ozma_status status;
    if (meta_path && data_path && metadata)
        status = oz_atomic_file_open(meta_path, &meta, error);
    else
        status = oz_out_of_memory(error);
    if (status == OZMA_OK) {
        fprintf(oz_atomic_file_stream(meta), "%s\n", metadata);
        status = oz_atomic_file_flush(meta, error);
    }
    if (status == OZMA_OK)
        status = write_file(simulation, data_path, write_headerless, error);
    free(meta_path);
    free(data_path);
    free(metadata);
    return finish(meta, status, error);
}

static bool has_extension(const char *path, const char *wanted)
{
    return strcasecmp(oz_extension(path), wanted) == 0;
}

ozma_status ozma_simulation_write(ozma_simulation *simulation, const char *path, ozma_error *error)
{
    /* Bare samples under one of these names would mislead whoever opens them. */
    static const char *const foreign[] = {"aif", "aiff", "au",  "caf", "fil", "flac", "gz",
                                          "h5",  "hdf5", "mp3", "npy", "ogg", "w64"};
    for (size_t i = 0; i < OZ_COUNT(foreign); i++)
        if (has_extension(path, foreign[i]))
            return oz_fail(error, OZMA_ERROR_USAGE,
                           "%s: a simulation cannot be written as .%s; use .wav, .sigmf-meta, "
                           ".sigmf or a headerless name such as .cu8",
                           path, foreign[i]);
    if (has_extension(path, "sigmf-meta") || has_extension(path, "sigmf-data"))
        return write_pair(simulation, path, error);
    if (has_extension(path, "sigmf"))
        return write_file(simulation, path, write_archive, error);
    if (has_extension(path, "wav") || has_extension(path, "rf64"))
        return write_file(simulation, path, write_wav, error);
    return write_file(simulation, path, write_headerless, error);
}
