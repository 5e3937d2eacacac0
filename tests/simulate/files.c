/* Files are read back by other people's code: libsndfile, Jansson and tar. */
#include <jansson.h>
#include <math.h>
#include <sndfile.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "simulate/helpers.h"

static const double leap_day_mjd = 60369 + (12 * 3600 + 34 * 60 + 56.789) / 86400; /* in 2024 */

static void assert_holds_the_samples(const char *path, const ozma_simulation_options *options)
{
    size_t bytes;
    unsigned char *got = read_whole_file(path, &bytes);
    unsigned char *wanted = simulate_bytes(options, 0, options->samples);
    ck_assert_uint_eq(bytes, options->samples * ozma_sample_bytes(options->type));
    ck_assert(memcmp(got, wanted, bytes) == 0);
    free(got);
    free(wanted);
}

START_TEST(a_headerless_file_holds_the_samples)
{
    static const uint64_t lengths[] = {1, 1 << 19, (1 << 20) + 77}; /* 2^19 fills one batch */
    ozma_simulation_options options = options_for("cf64_le", lengths[_i]);
    options.threads = 3;
    ck_assert_int_eq(write_simulation(&options, test_temp_path("plain.bin")), OZMA_OK);
    assert_holds_the_samples(test_temp_path("plain.bin"), &options);
}

START_TEST(libsndfile_reads_a_wav_file)
{
    enum {
        COUNT = 1001
    };
    static const char *const types[] = {"ru8", "cu8", "ci16_le", "ci32_le", "cf32_le", "rf64_le"};
    ozma_simulation_options options = options_for(types[_i], COUNT);
    options.center_hz = _i % 2 ? NAN : 1e8;
    ck_assert_int_eq(write_simulation(&options, test_temp_path("a.WAV")), OZMA_OK);

    SF_INFO info = {0};
    SNDFILE *file = sf_open(test_temp_path("a.WAV"), SFM_READ, &info);
    ck_assert_msg(file, "%s", sf_strerror(NULL));
    ck_assert_int_eq(info.frames, COUNT);
    ck_assert_int_eq(info.samplerate, 48000);
    ck_assert_int_eq(info.channels, options.type.is_complex ? 2 : 1);
    double got[2 * COUNT], worst = 0;
    ck_assert_int_eq(sf_readf_double(file, got, COUNT), COUNT);
    sf_close(file);

    double complex *wanted = simulate_values(&options, 0, COUNT);
    double shift = options.type.scalar == OZMA_U8 ? 0.5 / 128 : 0; /* libsndfile centres on 128 */
    for (int i = 0; i < COUNT; i++)
        worst = fmax(worst, fabs(got[i * info.channels] + shift - creal(wanted[i])));
    ck_assert_double_eq(worst, 0);
    free(wanted);
}

START_TEST(auxi_holds_the_centre_and_the_times)
{
    ozma_simulation_options options = options_for("cf32_le", 72000);
    options.center_hz = 0xf1020304;
    options.start_mjd = leap_day_mjd;
    ck_assert_int_eq(write_simulation(&options, test_temp_path("auxi.wav")), OZMA_OK);
    size_t bytes;
    unsigned char *content = read_whole_file(test_temp_path("auxi.wav"), &bytes);
    const unsigned char *chunk = memmem(content, 100, "auxi", 4);
    ck_assert_ptr_nonnull(chunk);
    static const unsigned words[] = {164,  0, 2024, 2,  4,  29, 12, 34,  56,     789,
                                     2024, 2, 4,    29, 12, 34, 58, 289, 0x0304, 0xf102};
    for (size_t i = 0; i < sizeof words / sizeof *words; i++)
        ck_assert_uint_eq(chunk[4 + 2 * i] | chunk[5 + 2 * i] << 8, words[i]);
    free(content);
}

static void assert_json(const json_t *got, const char *text)
{
    json_t *wanted = json_loads(text, JSON_DECODE_ANY, NULL);
    ck_assert_msg(json_equal(got, wanted), "%s", json_dumps(got, JSON_ENCODE_ANY));
    json_decref(wanted);
}

START_TEST(sigmf_describes_the_recording_and_its_signals)
{
    const ozma_signal signals[] = {{OZMA_SPIKE, -200, 50, 1.5, 9, 7.5, 0, NAN},
                                   {OZMA_TONE, 100.25, NAN, 0, NAN, 20, 0, NAN}};
    ozma_simulation_options options = options_for("cu16_be", 2001);
    options.rate_hz = 1000.5;
    options.center_hz = 8.4e9;
    options.start_mjd = 60369.5;
    options.signals = signals;
    options.signal_count = 2;
    static const char *const names[] = {"a.sigmf-meta", "b.sigmf-data", "c.sigmf"};
    static const char *const stems[] = {"a", "b", "c/c"};
    ck_assert_int_eq(write_simulation(&options, test_temp_path(names[_i])), OZMA_OK);
    char text[1024];
    snprintf(text, sizeof text, "cd '%s' && tar -xf c.sigmf", test_temp_path("."));
    ck_assert(_i < 2 || system(text) == 0);

    snprintf(text, sizeof text, "%s.sigmf-data", test_temp_path(stems[_i]));
    assert_holds_the_samples(text, &options);
    snprintf(text, sizeof text, "%s.sigmf-meta", test_temp_path(stems[_i]));
    json_t *root = json_load_file(text, 0, NULL);
    const json_t *global = json_object_get(root, "global");
    assert_json(json_object_get(global, "core:datatype"), "\"cu16_be\"");
    assert_json(json_object_get(global, "core:sample_rate"), "1000.5");
    assert_json(json_object_get(global, "core:version"), "\"1.2.5\"");
    assert_json(json_object_get(root, "captures"),
                "[{\"core:sample_start\": 0, \"core:frequency\": 8.4e9,"
                "  \"core:datetime\": \"2024-02-29T12:00:00.000000Z\"}]");
    assert_json(
        json_object_get(root, "annotations"),
        "[{\"core:sample_start\": 0, \"core:sample_count\": 2001,"
        "  \"core:freq_lower_edge\": 8400000100.25, \"core:freq_upper_edge\": 8400000100.25,"
        "  \"core:label\": \"tone\", \"core:comment\": \"20 dB over the noise in 1 Hz\"},"
        " {\"core:sample_start\": 1501, \"core:sample_count\": 500,"
        "  \"core:freq_lower_edge\": 8399999775.0, \"core:freq_upper_edge\": 8399999825.0,"
        "  \"core:label\": \"burst\", \"core:comment\": \"7.5 dB over the noise in 50 Hz\"}]");
    json_decref(root);
}

static const struct {
    const char *name, *type;
    double rate_hz, center_hz;
} unwritable[] = {
    {"no.wav", "ci8", 8000, NAN},       {"no.wav", "ci16_be", 8000, NAN},
    {"no.wav", "ci16_le", 8000.5, NAN}, {"no.wav", "ci16_le", 8000, 8.4e9},
    {"no.cu8", "ci8", 8000, NAN},       {"no.flac", "ci16_le", 8000, NAN},
};

START_TEST(what_a_format_cannot_hold_is_refused)
{
    ozma_simulation_options options = options_for(unwritable[_i].type, 100);
    options.rate_hz = unwritable[_i].rate_hz;
    options.center_hz = unwritable[_i].center_hz;
    const char *path = test_temp_path(unwritable[_i].name);
    ck_assert_int_eq(write_simulation(&options, path), OZMA_ERROR_USAGE);
    ck_assert_int_ne(access(path, F_OK), 0);
}

static bool stop_once_begun(void *context, uint64_t done, uint64_t total)
{
    (void)context, (void)total;
    return done == 0;
}

START_TEST(a_stopped_simulation_leaves_no_file)
{
    ozma_simulation_options options = options_for("cf64_le", 1 << 30);
    options.on_progress = stop_once_begun;
    ck_assert_int_eq(write_simulation(&options, test_temp_path("stop.sigmf-meta")), OZMA_STOPPED);
    ck_assert_int_ne(access(test_temp_path("stop.sigmf-meta"), F_OK), 0);
    ck_assert_int_ne(access(test_temp_path("stop.sigmf-data"), F_OK), 0);
}

Suite *file_suite(void)
{
    Suite *suite = suite_create("files");
    TCase *tcase = test_case(suite, "files");
    tcase_add_loop_test(tcase, a_headerless_file_holds_the_samples, 0, 3);
    tcase_add_loop_test(tcase, libsndfile_reads_a_wav_file, 0, 6);
    tcase_add_test(tcase, auxi_holds_the_centre_and_the_times);
    tcase_add_loop_test(tcase, sigmf_describes_the_recording_and_its_signals, 0, 3);
    tcase_add_loop_test(tcase, what_a_format_cannot_hold_is_refused, 0,
                        sizeof unwritable / sizeof *unwritable);
    tcase_add_test(tcase, a_stopped_simulation_leaves_no_file);
    return suite;
}
