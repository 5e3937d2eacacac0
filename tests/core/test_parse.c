#include <locale.h>
#include <math.h>

#include "core/numbers.h"
#include "core/parse.h"
#include "core/suites.h"

typedef struct {
    const char *text;
    double value;
} example;

START_TEST(frequencies_are_exact)
{
    static const example examples[] = {
        {"2.4M", 2400000},
        {"1420.405MHz", 1420405000},
        {"2.4e6", 2400000},
        {"250 ksps", 250000},
        {"-1.5k", -1500},
        {"+.5GHz", 5e8},
        {" 48000 ", 48000},
        {"433.92mhz", 433920000},
        {"2MS/s", 2e6},
        {"1e-3kHz", 1},
        {"1674.107143", 1674.107143},
        {"8.2M", 8200000},
        {"0Hz", 0},
        {"7.", 7},
    };
    for (size_t i = 0; i < OZ_COUNT(examples); i++) {
        double hz = NAN;
        ck_assert_msg(ozma_parse_frequency(examples[i].text, &hz), "%s", examples[i].text);
        ck_assert_double_eq(hz, examples[i].value);
    }
}
END_TEST

START_TEST(other_text_is_no_frequency)
{
    static const char *const texts[] = {"",    "M",    ".",     "2,4M", "2.4X",  "2.4MM",
                                        "nan", "inf",  "0x100", "1e",   "1e999", "1 2",
                                        "--1", "5mHz", "2k5",   "1.2.3"};
    for (size_t i = 0; i < OZ_COUNT(texts); i++) {
        double hz = 7;
        ck_assert_msg(!ozma_parse_frequency(texts[i], &hz), "%s", texts[i]);
        ck_assert_double_eq(hz, 7);
    }
}
END_TEST

/* J2000.0 is MJD 51544.5, and the Unix epoch is MJD 40587. */
START_TEST(times_become_mjds)
{
    static const example examples[] = {
        {"2000-01-01T12:00:00Z", 51544.5},
        {"2000-01-01 12:00", 51544.5},
        {"2000-01-01 12:00:00 UTC", 51544.5},
        {"20000101T120000Z", 51544.5},
        {"2000-01-01T13:30:00+01:30", 51544.5},
        {"1999-12-31T23:00:00-13", 51544.5},
        {"2000-01-01T12:00:00.864000000Z", 51544.50001},
        {"2000-03-01", 51544 + 31 + 29},
        {"1970-01-01", 40587},
        {"1858-11-17", 0},
        {"2016-12-31T23:59:60Z", 57754},
        {"60000.25", 60000.25},
    };
    for (size_t i = 0; i < OZ_COUNT(examples); i++) {
        double mjd = NAN;
        ck_assert_msg(ozma_parse_time(examples[i].text, &mjd), "%s", examples[i].text);
        ck_assert_double_eq_tol(mjd, examples[i].value, 1e-10);
    }
}
END_TEST

START_TEST(other_text_is_no_time)
{
    static const char *const texts[] = {"",
                                        "now",
                                        "2025",
                                        "2451545.0",
                                        "1700000000",
                                        "2023-02-29",
                                        "2025-13-01",
                                        "01/02/2024",
                                        "2025-01-01T24:01",
                                        "2025-01-01T12",
                                        "2025-01-01T",
                                        "2025-01-01T12:00 CET",
                                        "2025-01-01T12:00:00.Z",
                                        "2025-01-01T12:00+25"};
    double mjd;
    for (size_t i = 0; i < OZ_COUNT(texts); i++)
        ck_assert_msg(!ozma_parse_time(texts[i], &mjd), "%s", texts[i]);
}
END_TEST

START_TEST(times_are_formatted)
{
    char text[OZ_TIME_SIZE];
    ck_assert(oz_format_time(text, 51544.50001));
    ck_assert_str_eq(text, "2000-01-01T12:00:00.864000Z");
    ck_assert(oz_format_time(text, 0.25));
    ck_assert_str_eq(text, "1858-11-17T06:00:00.000000Z");
    ck_assert(oz_format_time(text, 1 - 1e-13));
    ck_assert_str_eq(text, "1858-11-18T00:00:00.000000Z");
    ck_assert(!oz_format_time(text, NAN));
    ck_assert(!oz_format_time(text, 1e300));
    ck_assert_str_eq(text, "");
}
END_TEST

START_TEST(numbers_read_back)
{
    char text[OZ_NUMBER_SIZE];
    ck_assert_str_eq(oz_format_number(text, 0.1), "0.1");
    ck_assert_str_eq(oz_format_number(text, 1420405751), "1420405751");
    ck_assert_str_eq(oz_format_number(text, 0.1 + 0.2), "0.30000000000000004");
    uint64_t seed = 1;
    for (int power = -300; power <= 300; power++) {
        double value = test_normal(&seed) * pow(10, power);
        double read_back;
        ck_assert(oz_parse_number(oz_format_number(text, value), &read_back));
        ck_assert_double_eq(read_back, value);
    }
}
END_TEST

START_TEST(a_decimal_comma_locale_changes_nothing)
{
    if (!setlocale(LC_ALL, "de_DE.UTF-8") && !setlocale(LC_ALL, "fr_FR.UTF-8")) {
        puts("SKIPPED: no locale with a decimal comma is installed");
        fflush(stdout);
        return;
    }
    char text[OZ_NUMBER_SIZE];
    double hz;
    ck_assert(ozma_parse_frequency("2.5k", &hz));
    ck_assert_double_eq(hz, 2500);
    ck_assert_str_eq(oz_format_number(text, 2.5), "2.5");
    setlocale(LC_ALL, "C");
}
END_TEST

Suite *parse_suite(void)
{
    Suite *suite = suite_create("parse");
    TCase *tcase = test_case(suite, "parse");
    tcase_add_test(tcase, frequencies_are_exact);
    tcase_add_test(tcase, other_text_is_no_frequency);
    tcase_add_test(tcase, times_become_mjds);
    tcase_add_test(tcase, other_text_is_no_time);
    tcase_add_test(tcase, times_are_formatted);
    tcase_add_test(tcase, numbers_read_back);
    tcase_add_test(tcase, a_decimal_comma_locale_changes_nothing);
    return suite;
}
