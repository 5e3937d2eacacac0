#include "input/fixture.h"

static ozma_band *bands;
static size_t count;

static void expect_band(double low_hz, double high_hz)
{
    ozma_status status = ozma_read_bands(save("mask"), &bands, &count, &error);
    ck_assert_msg(status == OZMA_OK, "%s", error.message);
    ck_assert_uint_eq(count, 1);
    ck_assert_double_eq(bands[0].low_hz, low_hz);
    ck_assert_double_eq(bands[0].high_hz, high_hz);
    free(bands);
}

static const struct {
    const char *text;
    double low_hz, high_hz;
} spellings[] = {
    {"100 200", 100, 200},
    {"100,200\r\n", 100, 200},
    {"100, 200,\r", 100, 200},
    {"\t100\t200\t\n", 100, 200},
    {"100;200", 100, 200},
    {"100-200", 100, 200},
    {"100 - 200", 100, 200},
    {"100\u2013200", 100, 200},
    {"100..200", 100, 200},
    {"100 to 200", 100, 200},
    {"\"100\",\"200\"", 100, 200},
    {"-200 -100", -200, -100},
    {"-200--100", -200, -100},
    {"-2k..-1k", -2000, -1000},
    {"\u22121.5e3 +1.5e3", -1500, 1500},
    {"1420.3MHz 1420.5 MHz", 1420300000, 1420500000},
    {"88-108 MHz FM radio", 88e6, 108e6},
    {"900 kHz, 1.1M", 900e3, 1100e3},
    {"-5k 0", -5000, 0},
    {"100,200,GPS L1, 5", 100, 200},
    {"100 200 20m band", 100, 200},
    {"100 200 # 300 400", 100, 200},
    {"1,5;2,25", 1.5, 2.25},
    {"1,5 MHz\t2 MHz", 1.5e6, 2e6},
    {"\xef\xbb\xbf# known\n\n,,\n100 200\n// end", 100, 200},
    {"# all near 1420 MHz\n100 200", 100, 200},
    {"low,high\n100,200", 100, 200},
    {"Survey of 2024-01-31\n\nlow_mhz,high_mhz,label\n1.5,2.5,x", 1.5e6, 2.5e6},
    {"From (kHz);To (MHz)\n900;1", 900e3, 1e6},
    {"name,low_khz,high_khz\nGPS L1,1,2", 1e3, 2e3},
    {"\uff11\uff0c\uff12", 1, 2},
    {"Bands near 1420MHz and 1612 MHz\n1 2", 1, 2},
    {"lowMHz highMHz\n1 2", 1e6, 2e6},
    {"# low_khz high_khz\n1 2", 1e3, 2e3},
    {"# Units: MHz\n1 2", 1e6, 2e6},
    {"low_mhz high_mhz\n500kHz 2", 500e3, 2e6},
};

START_TEST(bands_are_read_as_people_type_them)
{
    put_text(spellings[_i].text);
    expect_band(spellings[_i].low_hz, spellings[_i].high_hz);
}
END_TEST

START_TEST(utf16_is_read_in_either_order)
{
    put(_i ? "\xfe\xff" : "\xff\xfe", 2);
    for (const char *at = "low\thigh\r\n1k\t2k\r\n"; *at; at++)
        put_number((uint64_t)*at << 8 * _i, 2);
    expect_band(1000, 2000);
}
END_TEST

START_TEST(a_mask_may_be_long_or_empty)
{
    const size_t lines = _i ? 5000 : 0;
    put_text("# bands\n");
    for (size_t i = 0; i < lines; i++) {
        char line[64];
        snprintf(line, sizeof line, "%zu %zu\n", 2 * i, 2 * i + 1);
        put_text(line);
    }
    ck_assert_int_eq(ozma_read_bands(save_to_pipe(), &bands, &count, &error), OZMA_OK);
    ck_assert_uint_eq(count, lines);
    for (size_t i = 0; i < count; i++)
        ck_assert(bands[i].low_hz == 2 * i && bands[i].high_hz == 2 * i + 1);
    free(bands);
}
END_TEST

static const char *const faults[][2] = {
    {"1 2\n\n100", "mask: line 3: expected just a low and a high"},
    {"1 2\r\nl00 200", "line 2"},
    {"l00 200\n1 2", "line 1"},
    {"100 2OO", "line 1"},
    {"100 200 300", "line 1"},
    {"1 420 000 1 421 000", "line 1"},
    {"1,420,000,1,421,000", "line 1"},
    {"1,5,2,5", "line 1"},
    {"1,420 1,421", "decimals or thousands"},
    {"1.420.000 1.421.000", "line 1"},
    {"1 2 THz", "line 1"},
    {"1 2 mHz", "line 1"},
    {"200 100", "above the second"},
    {"100 -200", "above the second"},
    {"500 2k", "above the second"},
    {"1420MHz 1421", "a unit too"},
    {"GPS 1574M 1577M\n1 2", "line 1"},
    {"low,high\nNaN,2\n3,4", "line 2"},
    {"#N/A,2\n3,4", "line 1"},
    {"low_mHz high_mHz\n1 2", "millihertz"},
    {"nan inf", "no bands"},
    {"1 1e999", "line 1"},
    {"center_hz,width_hz\n10,20", "not a centre and a width"},
    {"# protects the 1420 MHz line\nhello", "line 2: no bands"},
};

START_TEST(doubt_stops_with_the_line_and_the_fix)
{
    put_text(faults[_i][0]);
    ck_assert_int_eq(ozma_read_bands(save("mask"), &bands, &count, &error), OZMA_ERROR_INPUT);
    ck_assert_msg(strstr(error.message, faults[_i][1]), "%s", error.message);
    ck_assert(!bands && count == 0);
}
END_TEST

START_TEST(other_files_are_refused)
{
    put(noise, NOISE_BYTES);
    const char *paths[] = {save("noise"), test_temp_path("absent"), test_temp_path("")};
    for (size_t i = 0; i < OZ_COUNT(paths); i++) {
        ck_assert_int_eq(ozma_read_bands(paths[i], &bands, &count, &error), OZMA_ERROR_INPUT);
        ck_assert_ptr_nonnull(strstr(error.message, paths[i]));
    }
}
END_TEST

Suite *bands_suite(void)
{
    Suite *suite = suite_create("bands");
    TCase *tcase = input_case(suite, "bands");
    tcase_add_loop_test(tcase, bands_are_read_as_people_type_them, 0, OZ_COUNT(spellings));
    tcase_add_loop_test(tcase, utf16_is_read_in_either_order, 0, 2);
    tcase_add_loop_test(tcase, a_mask_may_be_long_or_empty, 0, 2);
    tcase_add_loop_test(tcase, doubt_stops_with_the_line_and_the_fix, 0, OZ_COUNT(faults));
    tcase_add_test(tcase, other_files_are_refused);
    return suite;
}
