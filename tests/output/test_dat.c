/* tests/interop has turboSETI read these files too. */
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/numbers.h"
#include "output/fixture.h"

typedef struct line {
    double number, drift_hz_s, snr, freq_mhz, corrected_mhz, index, start_mhz, end_mhz, sefd,
        sefd_mhz, channel, hits_in_channel;
} line;

static const char *after_lines(const char *text, size_t count)
{
    while (count-- > 0) {
        text = strchr(text, '\n');
        ck_assert_ptr_nonnull(text);
        text++;
    }
    return text;
}

static line hit_line(const char *text, size_t index)
{
    double fields[sizeof(line) / sizeof(double)];
    char *at = (char *)after_lines(text, 9 + index);
    for (size_t i = 0; i < OZ_COUNT(fields); i++) {
        fields[i] = strtod(at, &at);
        ck_assert_int_eq(*at++, '\t');
    }
    ck_assert_int_eq(*at, '\n');
    line found;
    memcpy(&found, fields, sizeof found);
    return found;
}

static ozma_summary search_of(const ozma_spectrogram *shape)
{
    return (ozma_summary){.resolutions = {{.bin_hz = fabs(shape->bin_hz),
                                           .row_s = shape->row_s,
                                           .rows = shape->rows}},
                          .resolution_count = 1,
                          .max_drift_hz_s = 4,
                          .to_s = (double)shape->rows * shape->row_s};
}

static ozma_hit tone_at(double freq_hz, double drift_hz_s, double snr)
{
    return (ozma_hit){.kind = OZMA_TONE, .freq_hz = freq_hz, .drift_hz_s = drift_hz_s, .snr = snr};
}

/* Which is in that bin in the middle of the first row. */
static ozma_hit tone_in_bin(const ozma_info *info, double bin, double drift_hz_s, double snr)
{
    const ozma_spectrogram *shape = &info->spectrogram;
    return tone_at(shape->first_hz + bin * shape->bin_hz - drift_hz_s * shape->row_s / 2,
                   drift_hz_s, snr);
}

/* But for the last column, which counts turboSETI's own paths. */
START_TEST(turbosetis_voyager_hits_give_its_own_file)
{
    const char *path = test_data_path("listen/dat/voyager_current_format.dat");
    if (!path)
        return;
    char *wanted = strdup(read_text(path));
    for (char *count; (count = strstr(wanted, "\t29856\t"));) {
        memmove(count + 2, count + 6, strlen(count + 6) + 1);
        count[1] = '3';
    }
    ozma_info info = example_spectrogram();
    info.path = "data/voyager1.fil";
    const ozma_hit hits[] = {tone_in_bin(&info, 747929, -0.377557, 245.709641),
                             tone_in_bin(&info, 756037, -0.397966, 31.220861),
                             tone_in_bin(&info, 739933, -0.397966, 30.612337)};
    ozma_summary search = search_of(&info.spectrogram);
    ck_assert_str_eq(write_search("dat", &info, &search, hits, 3), wanted);
    ck_assert_str_eq(warnings_given(), "");
    free(wanted);
}

START_TEST(hits_go_by_coarse_channel_and_index)
{
    ozma_info info = example_spectrogram();
    const ozma_hit hits[] = {tone_in_bin(&info, (3 << 20) - 0.4, 1, 10),
                             tone_in_bin(&info, (3 << 20) - 0.6, 1, 11),
                             tone_in_bin(&info, (2 << 20) + 7, 1, 12)};
    ozma_summary search = search_of(&info.spectrogram);
    const char *text = write_search("dat", &info, &search, hits, 3);
    static const double wanted[][4] = {{12, 2, 7, 2}, {11, 2, 1048575, 2}, {10, 3, 0, 1}};
    for (size_t i = 0; i < 3; i++) {
        line found = hit_line(text, i);
        ck_assert(found.number == (double)i + 1 && found.snr == wanted[i][0]);
        ck_assert(found.channel == wanted[i][1] && found.index == wanted[i][2]);
        ck_assert_double_eq(found.hits_in_channel, wanted[i][3]);
    }
    /* The window ends with the coarse channel. */
    ck_assert_double_eq_tol(hit_line(text, 2).start_mhz, 8421.386717 - 3 * 2.9296875, 1e-6);
    ck_assert_str_eq(after_lines(write_search("dat", &info, &search, NULL, 0), 9), "");
}

START_TEST(a_late_tone_is_followed_back_to_the_first_row_searched)
{
    ozma_info info = example_info();
    info.segments = (ozma_segment[]){{0, 1e9, 50000}, {1000000, 1420e6, 60000}};
    info.segment_count = 2;
    const ozma_summary search = {
        .resolutions = {{.fft = 1000, .row_s = 0.001}, {.fft = 10000, .row_s = 0.01, .rows = 464}},
        .resolution_count = 2,
        .max_drift_hz_s = 200,
        .from_s = 5.32,
        .to_s = 9.96};
    ozma_hit hit = tone_at(1420.1e6, -150, 9);
    hit.time_s = 7.32;
    const char *text = write_search("dat", &info, &search, &hit, 1);
    ck_assert_ptr_nonnull(strstr(text, "# Source:Unknown\n# MJD: 60000.00005000000"));
    ck_assert_ptr_nonnull(strstr(text, "RA: 0h00m00s\tDEC: 0d00m00s\n"
                                       "# DELTAT:   0.010000\tDELTAF(Hz): 100.000000\t"
                                       "max_drift_rate: 200.000000\tobs_length:   4.640000\n"));
    ck_assert_double_eq(hit_line(text, 0).freq_mhz, 1420.100299);
    ck_assert_double_eq(hit_line(text, 0).index, 5000 + 1003);
}

/* rawspec's fch1 for 4 channels of -1 MHz around 1500 MHz is 1502 MHz, and for +1 MHz 1498 MHz. */
START_TEST(voltages_are_indexed_as_in_rawspecs_spectrogram)
{
    double sign = _i ? -1 : 1;
    ozma_info info = example_voltages();
    info.coarse_step_hz = sign * 1e6;
    const ozma_summary search = {.resolutions = {{.fft = 1000, .row_s = 1, .rows = 10}},
                                 .resolution_count = 1};
    const ozma_hit hits[] = {tone_at(1500e6 + sign * (2000e3 - 2e6), 0, 9),
                             tone_at(1500e6 + sign * (3123e3 - 2e6), 0, 9)};
    const char *text = write_search("dat", &info, &search, hits, 2);
    ck_assert_ptr_nonnull(strstr(text, _i ? "(Hz): -1000.000000\t" : "(Hz): 1000.000000\t"));
    ck_assert(hit_line(text, 0).channel == 2 && hit_line(text, 0).index == 0);
    ck_assert(hit_line(text, 1).channel == 3 && hit_line(text, 1).index == 123);
}

START_TEST(what_the_format_cannot_say_is_kept_and_warned_of)
{
    ozma_info info = example_info();
    info.type.is_complex = false;
    info.start_mjd = NAN;
    const ozma_summary search = {.resolutions = {{.fft = 1000, .row_s = 1, .rows = 10}},
                                 .resolution_count = 1};
    ozma_hit hits[] = {tone_at(5e3, NAN, 9), tone_at(7e3, 0, 9), tone_at(9e3, 0, 9)};
    hits[0].kind = OZMA_SPIKE;
    hits[0].flags = hits[1].flags = OZMA_FLAG_CLIPPED;
    hits[2].channel = 1;
    const char *text = write_search("dat", &info, &search, hits, 3);
    ck_assert(hit_line(text, 0).drift_hz_s == 0 && hit_line(text, 0).freq_mhz == 0.005);
    ck_assert(hit_line(text, 2).index == 9 && !strstr(text, "nan"));
    ck_assert_ptr_nonnull(strstr(warnings_given(), "steady tones (1 of 3 hits)"));
    ck_assert_ptr_nonnull(strstr(warnings_given(), "like the rest (2 of 3 hits)"));
    ck_assert_ptr_nonnull(strstr(warnings_given(), "first one's (1 of 3 hits)"));
    ck_assert_ptr_nonnull(strstr(warnings_given(), "MJD 0"));
}

START_TEST(names_and_angles_cannot_upset_the_header)
{
    ozma_info info = example_spectrogram();
    info.path = "a.b/12:30\n.0000.h5";
    info.source = "J17:47\t-28\n";
    info.ra_deg = 15 * (6 - 1e-9);
    info.dec_deg = -(30 * 60 + 5.25) / 3600;
    ozma_summary search = search_of(&info.spectrogram);
    const char *text = write_search("dat", &info, &search, NULL, 0);
    ck_assert_uint_eq(count_of(text, "\n"), 9);
    ck_assert_ptr_nonnull(strstr(text, "# File ID: 12_30\\x0a.0000.h5 \n"));
    ck_assert_ptr_nonnull(strstr(text, "# Source:J17_47\\x09-28\\x0a\n"));
    ck_assert_ptr_nonnull(strstr(text, "\tRA: 6h00m00s\tDEC: -0d30m05.25s\n"));
}

START_TEST(dat_needs_one_recording_and_its_search)
{
    ozma_writer_options options;
    ozma_writer_options_init(&options);
    options.path = test_temp_path("refused.dat");
    options.recordings = 2;
    ozma_writer *writer;
    ck_assert_int_eq(ozma_writer_open(&options, &writer, NULL), OZMA_ERROR_USAGE);
    writer = open_writer(options.path, NULL, 1);
    ozma_info info = example_spectrogram();
    ck_assert_int_eq(ozma_writer_begin(writer, &info, NULL), OZMA_ERROR_USAGE);
    ck_assert_int_eq(ozma_writer_commit(writer, NULL), OZMA_ERROR_USAGE);
    ck_assert_int_ne(access(options.path, F_OK), 0);
}

Suite *dat_suite(void)
{
    Suite *suite = suite_create("dat");
    TCase *tests = test_case(suite, "dat");
    tcase_add_test(tests, turbosetis_voyager_hits_give_its_own_file);
    tcase_add_test(tests, hits_go_by_coarse_channel_and_index);
    tcase_add_test(tests, a_late_tone_is_followed_back_to_the_first_row_searched);
    tcase_add_loop_test(tests, voltages_are_indexed_as_in_rawspecs_spectrogram, 0, 2);
    tcase_add_test(tests, what_the_format_cannot_say_is_kept_and_warned_of);
    tcase_add_test(tests, names_and_angles_cannot_upset_the_header);
    tcase_add_test(tests, dat_needs_one_recording_and_its_search);
    return suite;
}
