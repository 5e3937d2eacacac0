/* Public recordings, against the table that describes them. */
#include <limits.h>

#include "core/sample.h"
#include "input/fixture.h"

/* The table's columns. */
enum {
    NAME = 0,
    FORMAT = 5,
    RATE,
    CENTER,
    FRAMES,
    COLUMNS
};

static const char *recording_path(const char *name)
{
    char relative[NAME_MAX + 8];
    snprintf(relative, sizeof relative, "sdr/%s", name);
    const char *path = test_data_path(relative);
    ck_assert_ptr_nonnull(path);
    return path;
}

static uint64_t count_frames(const ozma_info *info)
{
    static uint8_t block[1 << 16];
    uint64_t total = 0;
    for (size_t bytes = 1; bytes > 0; total += bytes)
        ck_assert_int_eq(oz_recording_read(recording, block, sizeof block, &bytes, &error),
                         OZMA_OK);
    return total / oz_frame_bytes(info->type, info->channels);
}

/* Where the table has only the metadata, any samples will do. */
static const char *with_samples(const char *name)
{
    const char *link = test_temp_path("real.sigmf-meta");
    char *target = realpath(recording_path(name), NULL);
    unlink(link);
    ck_assert_int_eq(symlink(target, link), 0);
    free(target);
    put(noise, NOISE_BYTES);
    return save("real.sigmf-data");
}

static void check_row(char *const *row)
{
    bool is_metadata = !*row[FRAMES];
    bool is_headerless = strcmp(row[FORMAT], "cf32_le") == 0;
    double rate_hz = strtod(row[RATE], NULL);
    options.rate_hz = is_headerless ? rate_hz : NAN;
    /* The table reads this file's two channels as I and Q, although they are twins. */
    options.channel_use =
        strcmp(row[NAME], "delfic3.wav") == 0 ? OZMA_CHANNELS_IQ : OZMA_CHANNELS_AUTO;
    const ozma_info *info = open_ok((is_metadata ? with_samples : recording_path)(row[NAME]));
    expect_near(info->rate_hz, rate_hz, 0);
    expect_near(info->center_hz, *row[CENTER] ? strtod(row[CENTER], NULL) : NAN, 0);
    expect_warning(NULL);
    if (is_metadata) {
        ck_assert(!isnan(info->start_mjd));
        return;
    }
    ck_assert_ptr_nonnull(strstr(row[FORMAT], ozma_sample_type_name(info->type)));
    ck_assert_uint_eq(info->channels, strstr(row[FORMAT], "x2") ? 2 : 1);
    ck_assert_uint_eq(info->samples, strtoull(row[FRAMES], NULL, 10));
    ck_assert_uint_eq(count_frames(info), info->samples);
}

START_TEST(recordings_agree_with_their_table)
{
    const char *path = test_data_path("sdr/SOURCES.tsv");
    if (!path)
        return;
    FILE *table = fopen(path, "r");
    ck_assert_ptr_nonnull(table);
    char line[2048];
    int rows = 0;
    while (fgets(line, sizeof line, table)) {
        char *row[COLUMNS];
        char *rest = line;
        for (size_t i = 0; i < COLUMNS; i++)
            row[i] = strsep(&rest, "\t");
        if (rows++ > 0 && row[FRAMES])
            check_row(row);
    }
    fclose(table);
    ck_assert_int_gt(rows, 10);
}
END_TEST

START_TEST(delfi_c3_is_audio_on_two_channels)
{
    const char *path = test_data_path("sdr/delfic3.wav");
    if (!path)
        return;
    open_ok(path);
    expect_layout("ri16_le", 2);
    expect_warning("nearly identical");
}
END_TEST

/* The name says 07:23:59 on 15 May 2023, MJD 60079, and the chunk adds milliseconds. */
START_TEST(hdsdr_start_agrees_with_the_name)
{
    const char *path = test_data_path("sdr/HDSDR_20230515_072359Z_15047kHz_AF.wav");
    if (path)
        expect_near((open_ok(path)->start_mjd - 60079) * 86400, 7 * 3600 + 23 * 60 + 59.5, 0.49);
}
END_TEST

Suite *real_files_suite(void)
{
    Suite *suite = suite_create("real files");
    TCase *tcase = input_case(suite, "real files");
    tcase_add_test(tcase, recordings_agree_with_their_table);
    tcase_add_test(tcase, delfi_c3_is_audio_on_two_channels);
    tcase_add_test(tcase, hdsdr_start_agrees_with_the_name);
    return suite;
}
