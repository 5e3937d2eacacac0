#include <math.h>
#include <sndfile.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/numbers.h"
#include "input/recording.h"
#include "output/fixture.h"
#include "output/headers.h"

enum {
    FRAMES = 5001,
    CHANNELS = 3,
    VALUES = FRAMES * CHANNELS * 2
};

static const char *const names[] = {"sky.wav", "sky.sigmf-meta", "sky.sigmf"};
static const uint64_t announced[] = {FRAMES, 2 * FRAMES, UINT64_C(1) << 40, OZMA_UNKNOWN_LENGTH};
static int16_t values[VALUES];

static ozma_info three_channels(void)
{
    uint64_t seed = 1;
    for (size_t i = 0; i < VALUES; i++)
        values[i] = (int16_t)(1000 * test_normal(&seed));
    ozma_info info = example_info();
    info.channels = CHANNELS;
    info.samples = FRAMES;
    info.center_hz = 1420e6;
    return info;
}

static ozma_status write_values(const char *path, const ozma_info *info,
                                const oz_sample_notes *notes, ozma_error *error)
{
    oz_sample_writer *writer;
    ozma_status status = oz_samples_create(path, info, notes, &writer, error);
    if (status == OZMA_OK)
        status = oz_samples_append(writer, values, 1, error);
    if (status == OZMA_OK)
        status = oz_samples_append(writer, values + 2 * CHANNELS, FRAMES - 1, error);
    if (status == OZMA_OK)
        status = oz_samples_commit(writer, error);
    oz_samples_close(writer);
    return status;
}

static void fail_on_warning(void *context, const char *message)
{
    (void)context;
    ck_abort_msg("%s", message);
}

static ozma_recording *open_and_read(const char *path, int16_t found[VALUES])
{
    ozma_open_options options;
    ozma_open_options_init(&options);
    options.warnings.warn = fail_on_warning;
    ozma_recording *recording;
    ozma_error error;
    ck_assert_msg(ozma_recording_open(path, &options, &recording, &error) == OZMA_OK, "%s",
                  error.message);
    ck_assert_uint_eq(ozma_recording_info(recording)->samples, FRAMES);
    ck_assert_int_eq(oz_recording_read_at(recording, 0, found, sizeof values, NULL), OZMA_OK);
    return recording;
}

START_TEST(several_channels_come_back_whatever_length_was_announced)
{
    ozma_info info = three_channels();
    info.samples = announced[(size_t)_i / OZ_COUNT(names)];
    const char *path = test_temp_path(names[(size_t)_i % OZ_COUNT(names)]);
    ck_assert_int_eq(write_values(path, &info, NULL, NULL), OZMA_OK);

    static int16_t found[VALUES];
    ozma_recording *recording = open_and_read(path, found);
    const ozma_info *read = ozma_recording_info(recording);
    ck_assert_uint_eq(read->channels, CHANNELS);
    ck_assert_str_eq(ozma_sample_type_name(read->type), "ci16_le");
    ck_assert(read->rate_hz == 1e6 && read->center_hz == 1420e6 && read->start_mjd == 60000.5);
    ck_assert_mem_eq(found, values, sizeof values);
    ozma_recording_close(recording);
}

START_TEST(libsndfile_reads_a_header_that_was_corrected)
{
    ozma_info info = three_channels();
    info.samples = announced[_i];
    ck_assert_int_eq(write_values(test_temp_path("b.wav"), &info, NULL, NULL), OZMA_OK);
    SF_INFO format = {0};
    SNDFILE *file = sf_open(test_temp_path("b.wav"), SFM_READ, &format);
    ck_assert_msg(file, "%s", sf_strerror(NULL));
    ck_assert_int_eq(format.channels, 2 * CHANNELS);
    ck_assert_int_eq(format.frames, FRAMES);
    static int16_t found[VALUES];
    ck_assert_int_eq(sf_read_short(file, found, VALUES), VALUES);
    ck_assert_mem_eq(found, values, sizeof values);
    sf_close(file);
}

START_TEST(q_first_is_written_as_i_first)
{
    ozma_info info = three_channels();
    info.swap_iq = true;
    ck_assert_int_eq(write_values(test_temp_path("swapped.sigmf"), &info, NULL, NULL), OZMA_OK);
    static int16_t found[VALUES];
    ozma_recording_close(open_and_read(test_temp_path("swapped.sigmf"), found));
    size_t wrong = 0;
    for (size_t i = 0; i < VALUES; i += 2)
        wrong += found[i] != values[i + 1] || found[i + 1] != values[i];
    ck_assert_uint_eq(wrong, 0);
}

START_TEST(sigmf_keeps_retunes_and_wav_refuses_them)
{
    const ozma_segment segments[] = {{0, 1e9, 60000.5}, {3000, 2e9, 60001}};
    ozma_info info = three_channels();
    info.segments = segments;
    info.segment_count = OZ_COUNT(segments);
    const oz_sample_notes notes = {.description = "From caf\xe9.wav"};
    ck_assert_int_eq(write_values(test_temp_path("c.wav"), &info, &notes, NULL), OZMA_ERROR_USAGE);
    ck_assert_int_eq(write_values(test_temp_path("c.sigmf-meta"), &info, &notes, NULL), OZMA_OK);
    ck_assert(strstr(read_text(test_temp_path("c.sigmf-meta")), "\"From caf?.wav\""));
    static int16_t found[VALUES];
    ozma_recording *recording = open_and_read(test_temp_path("c.sigmf-meta"), found);
    ck_assert_uint_eq(ozma_recording_info(recording)->segment_count, 2);
    ck_assert_mem_eq(ozma_recording_info(recording)->segments, segments, sizeof segments);
    ozma_recording_close(recording);
}

START_TEST(a_full_disk_or_too_many_frames_leave_no_file)
{
    ozma_info info = three_channels();
    char name[32];
    snprintf(name, sizeof name, "full-%s", names[_i]);
    ozma_error error;
    limit_file_size(sizeof values - 1);
    ozma_status status = write_values(test_temp_path(name), &info, NULL, &error);
    limit_file_size(UINT64_MAX);
    ck_assert_int_eq(status, OZMA_ERROR_OUTPUT);
    ck_assert_ptr_nonnull(strstr(error.message, "full-sky."));
    info.samples--;
    ck_assert_int_eq(write_values(test_temp_path(name), &info, NULL, NULL), OZMA_ERROR_USAGE);
    ck_assert_int_ne(access(test_temp_path(name), F_OK), 0);
    ck_assert_int_ne(access(test_temp_path("full-sky.sigmf-data"), F_OK), 0);
}

static void write_sparse(const char *path, const void *header, size_t header_bytes, uint64_t rest)
{
    FILE *file = fopen(path, "wb");
    ck_assert_uint_eq(fwrite(header, 1, header_bytes, file), header_bytes);
    ck_assert_int_eq(fclose(file), 0);
    ck_assert_int_eq(truncate(path, (off_t)(header_bytes + rest)), 0);
}

START_TEST(a_wav_file_past_4_gib_is_rf64)
{
    static const uint64_t lengths[] = {(1 << 29) - 100, (1 << 29) - 1, 5000000001};
    ozma_info info;
    ozma_info_init(&info, (ozma_sample_type){.scalar = OZMA_F32, .is_complex = true}, 2e7);
    info.samples = lengths[_i];
    info.center_hz = 1420e6;
    unsigned char header[OZ_WAV_HEADER_LIMIT];
    size_t bytes = oz_make_wav_header(&info, info.samples, header);
    write_sparse(test_temp_path("long.wav"), header, bytes, 8 * info.samples);

    SF_INFO found = {0};
    SNDFILE *file = sf_open(test_temp_path("long.wav"), SFM_READ, &found);
    ck_assert_msg(file, "%s", sf_strerror(NULL));
    ck_assert_int_eq(found.format & SF_FORMAT_TYPEMASK, _i == 0 ? SF_FORMAT_WAV : SF_FORMAT_RF64);
    ck_assert_int_eq(found.frames, info.samples);
    sf_close(file);
}

START_TEST(tar_reads_a_size_past_8_gib)
{
    char header[OZ_TAR_BLOCK], command[1024];
    oz_make_tar_header("long", 10240000000, header);
    write_sparse(test_temp_path("long.tar"), header, sizeof header, 10240000000 + 1024);
    snprintf(command, sizeof command, "tar -tvf '%s' | grep -q ' 10240000000 .* long$'",
             test_temp_path("long.tar"));
    ck_assert_int_eq(system(command), 0);
}

Suite *samples_suite(void)
{
    Suite *suite = suite_create("samples");
    TCase *tcase = test_case(suite, "samples");
    tcase_add_loop_test(tcase, several_channels_come_back_whatever_length_was_announced, 0,
                        OZ_COUNT(names) * OZ_COUNT(announced));
    tcase_add_loop_test(tcase, libsndfile_reads_a_header_that_was_corrected, 0,
                        OZ_COUNT(announced));
    tcase_add_test(tcase, q_first_is_written_as_i_first);
    tcase_add_test(tcase, sigmf_keeps_retunes_and_wav_refuses_them);
    tcase_add_loop_test(tcase, a_full_disk_or_too_many_frames_leave_no_file, 0, OZ_COUNT(names));
    tcase_add_loop_test(tcase, a_wav_file_past_4_gib_is_rf64, 0, 3);
    tcase_add_test(tcase, tar_reads_a_size_past_8_gib);
    return suite;
}
