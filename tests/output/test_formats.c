#include <jansson.h>
#include <locale.h>
#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "output/fixture.h"

#define HEADER                                                                                   \
    "file,kind,channel,time_s,duration_s,mjd,source,ra_deg,dec_deg,freq_hz,drift_hz_s,width_hz," \
    "period_s,power,snr,log10_p,fft,row,bin,flags,freq_low_hz,freq_high_hz,format_version\n"
#define ROW                                                                                    \
    "sky.wav,tone,0,1.5,2.25,60000.500017361112,,,,100000012345.678,0,244.140625,,12.5,269.5," \
    "-2140.25,4096,5000000000,2099,dc clipped,100000012223.5,100000012467.75,1\n"

static json_t *parse(const char *text)
{
    json_error_t error;
    json_t *root = json_loads(text, JSON_REJECT_DUPLICATES, &error);
    ck_assert_msg(root, "%s", error.text);
    return root;
}

static double number_at(const json_t *object, const char *name)
{
    ck_assert_msg(json_is_number(json_object_get(object, name)), "%s is not a number", name);
    return json_number_value(json_object_get(object, name));
}

static const char *text_at(const json_t *object, const char *name)
{
    return json_string_value(json_object_get(object, name));
}

START_TEST(csv_has_every_field_in_order)
{
    ozma_info info = example_info();
    ozma_hit hit = example_hit();
    ck_assert_str_eq(write_hits("csv", &info, &hit, 1), HEADER ROW);
    ck_assert_str_eq(write_hits("csv", &info, NULL, 0), HEADER);
}

START_TEST(json_lines_have_the_same_fields)
{
    ozma_info info = example_info();
    info.source = "Tau \"Ceti\"";
    ozma_hit hit = example_hit();
    hit.log10_p = -INFINITY;
    json_t *line = parse(write_hits("jsonl", &info, &hit, 1));
    char names[512] = "";
    for (void *at = json_object_iter(line); at; at = json_object_iter_next(line, at))
        snprintf(names + strlen(names), sizeof names - strlen(names), "%s,",
                 json_object_iter_key(at));
    names[strlen(names) - 1] = '\n';
    ck_assert_str_eq(names, HEADER);
    ck_assert_str_eq(text_at(line, "source"), info.source);
    ck_assert_double_eq(number_at(line, "freq_hz"), 100000012345.678);
    ck_assert_double_eq(number_at(line, "mjd"), hit.mjd);
    ck_assert_double_lt(number_at(line, "log10_p"), -1e38);
    ck_assert(json_is_null(json_object_get(line, "period_s")));
    ck_assert(json_is_null(json_object_get(line, "ra_deg")));
    json_decref(line);
    ck_assert_str_eq(write_hits("jsonl", &info, NULL, 0), "");
}

/* Few machines have such a locale installed, so compile one. */
static bool use_decimal_comma(void)
{
    char command[4200];
    snprintf(command, sizeof command, "localedef -c '%s' >/dev/null 2>&1", test_temp_path("comma"));
    FILE *compiler = popen(command, "w"); /* NOLINT(cert-env33-c) */
    ck_assert_ptr_nonnull(compiler);
    signal(SIGPIPE, SIG_IGN);
    fputs("LC_NUMERIC\ndecimal_point \",\"\nthousands_sep \".\"\ngrouping 3\nEND LC_NUMERIC\n",
          compiler);
    pclose(compiler);
    setenv("LOCPATH", test_temp_path("."), 1);
    bool found = setlocale(LC_NUMERIC, "comma") != NULL;
    unsetenv("LOCPATH");
    return found;
}

START_TEST(a_decimal_comma_changes_nothing)
{
    if (!use_decimal_comma()) {
        puts("skipped: localedef cannot make a locale here");
        return;
    }
    ozma_info info = example_info();
    ozma_hit hit = example_hit();
    ck_assert_str_eq(write_hits("csv", &info, &hit, 1), HEADER ROW);
    ck_assert_uint_eq(count_of(write_hits("table", &info, &hit, 1), "100000.0123457"), 1);
    ck_assert_uint_eq(count_of(write_hits("sigmf", &info, &hit, 1), "edge\": 100000012223.5"), 1);
    ck_assert_str_eq(localeconv()->decimal_point, ",");
    setlocale(LC_ALL, "C");
}

START_TEST(sigmf_annotations_are_sorted_and_inside_the_recording)
{
    ozma_info info = example_info();
    ozma_hit hits[600];
    for (int i = 0; i < 600; i++) {
        hits[i] = example_hit();
        hits[i].time_s = (i * 7 % 600) / 64.0;
    }
    json_t *root = parse(write_hits("sigmf", &info, hits, 600));
    json_t *annotations = json_object_get(root, "annotations");
    ck_assert_uint_eq(json_array_size(annotations), 600);
    for (int i = 0; i < 600; i++) {
        json_t *item = json_array_get(annotations, (size_t)i);
        ck_assert_double_eq(number_at(item, "core:sample_start"), i * 15625);
        ck_assert_double_eq(number_at(item, "core:sample_count"), fmin(2.25e6, 1e7 - i * 15625));
        ck_assert_double_eq(number_at(item, "core:freq_lower_edge"), 100000012223.5);
        ck_assert_double_eq(number_at(item, "core:freq_upper_edge"), 100000012467.75);
        ck_assert_str_eq(text_at(item, "core:label"), "tone");
    }
    json_decref(root);
}

START_TEST(sigmf_describes_the_recording)
{
    ozma_info info = example_info();
    info.segments = (ozma_segment[]){{0, 100e9, 60000.5}, {5000, 1420405751.768, NAN}};
    info.segment_count = 2;
    json_t *root = parse(write_hits("sigmf", &info, NULL, 0));
    json_t *global = json_object_get(root, "global");
    ck_assert_str_eq(text_at(global, "core:datatype"), "ci16_le");
    ck_assert_double_eq(number_at(global, "core:sample_rate"), 1e6);
    json_t *extension = json_array_get(json_object_get(global, "core:extensions"), 0);
    ck_assert_str_eq(text_at(extension, "name"), "ozma");
    ck_assert(json_is_true(json_object_get(extension, "optional")));

    json_t *first = json_array_get(json_object_get(root, "captures"), 0);
    json_t *second = json_array_get(json_object_get(root, "captures"), 1);
    ck_assert_str_eq(text_at(first, "core:datetime"), "2023-02-25T12:00:00Z");
    ck_assert_double_eq(number_at(second, "core:sample_start"), 5000);
    ck_assert_double_eq(number_at(second, "core:frequency"), 1420405751.768);
    ck_assert_ptr_null(json_object_get(second, "core:datetime"));
    ck_assert(json_is_array(json_object_get(root, "annotations")));
    json_decref(root);
}

START_TEST(table_shows_twenty_and_never_cuts_the_strongest)
{
    ozma_info info = example_info();
    ozma_hit hits[30];
    for (int i = 0; i < 30; i++) {
        hits[i] = example_hit();
        hits[i].flags = i < 25 ? 0 : OZMA_FLAG_DC;
        hits[i].log10_p = i == 25 ? -500 : i - 100;
        hits[i].fft = 70000 + (uint32_t)i;
    }
    const char *table = write_hits("table", &info, hits, 30);
    ck_assert_uint_eq(count_of(table, "\ntone"), 20);
    ck_assert_uint_eq(count_of(table, " 70018\n"), 1);
    ck_assert_uint_eq(count_of(table, " 70025  dc\n... and 10 more"), 1);

    table = write_hits("table", &info, hits, 20);
    ck_assert_uint_eq(count_of(table, " 70019\n"), 1);
    ck_assert_uint_eq(count_of(table, "more"), 0);
    ck_assert_str_eq(write_hits("table", &info, NULL, 0), "No hits.\n");
}

START_TEST(table_keeps_its_columns_with_extreme_values)
{
    ozma_info info = example_info();
    info.channels = 1024;
    ozma_hit hit = example_hit();
    hit.channel = 1023;
    hit.time_s = 86400.125;
    hit.duration_s = 8e-10;
    hit.power = hit.snr = 3e38;
    hit.fft = OZMA_MAX_FFT;
    const char *table = write_hits("table", &info, &hit, 1);
    const char *row = strchr(table, '\n') + 1;
    ck_assert_uint_le(strcspn(row, "\n"), 100);
    ck_assert_int_eq(strstr(row, "dc,clipped") - row, strstr(table, "flags") - table);
}

START_TEST(table_has_the_columns_that_the_search_can_fill)
{
    ozma_info info = example_spectrogram();
    const ozma_summary search = {.max_drift_hz_s = 4};
    ozma_hit hit = example_hit();
    hit.freq_hz = 8419297028;
    hit.drift_hz_s = -0.37756;
    hit.flags = 0;
    ck_assert_str_eq(write_search("table", &info, &search, &hit, 1),
                     "kind    time (s)  lasts (s)      freq (MHz) drift (Hz/s) width (Hz)     "
                     "power       snr  flags\n"
                     "tone       1.500       2.25    8419.2970280       -0.378        244     "
                     "12.50       270\n");
    info = example_voltages();
    ck_assert_ptr_nonnull(strstr(write_hits("table", &info, &hit, 1), "kind    time"));
    info.antennas = 2;
    const char *table = write_hits("table", &info, &hit, 1);
    ck_assert(strstr(table, "kind   ant   time") && strstr(table, "fft") &&
              !strstr(table, "drift"));
}

START_TEST(a_drifting_hit_in_a_spectrogram_has_its_pointing_and_no_fft)
{
    ozma_info info = example_spectrogram();
    ozma_hit hit = example_hit();
    hit.drift_hz_s = -0.377557;
    hit.fft = 0;
    json_t *line = parse(write_hits("jsonl", &info, &hit, 1));
    ck_assert_double_eq(number_at(line, "drift_hz_s"), -0.377557);
    ck_assert_double_eq_tol(number_at(line, "ra_deg"), 257.5166, 1e-9);
    ck_assert_str_eq(text_at(line, "source"), "Voyager1");
    ck_assert(json_is_null(json_object_get(line, "fft")));
    json_decref(line);
}

START_TEST(sigmf_refuses_what_it_cannot_describe_before_any_hit)
{
    ozma_info info = _i ? example_voltages() : example_spectrogram();
    ozma_writer *writer = open_writer(test_temp_path("refused"), "sigmf", 1);
    ozma_error error;
    ck_assert_int_eq(ozma_writer_begin(writer, &info, &error), OZMA_ERROR_USAGE);
    ck_assert_ptr_eq(strstr(error.message, info.path), error.message);
    ozma_writer_discard(writer);
}

Suite *formats_suite(void)
{
    Suite *suite = suite_create("formats");
    TCase *tests = test_case(suite, "formats");
    tcase_add_test(tests, csv_has_every_field_in_order);
    tcase_add_test(tests, json_lines_have_the_same_fields);
    tcase_add_test(tests, a_decimal_comma_changes_nothing);
    tcase_add_test(tests, sigmf_annotations_are_sorted_and_inside_the_recording);
    tcase_add_test(tests, sigmf_describes_the_recording);
    tcase_add_test(tests, table_shows_twenty_and_never_cuts_the_strongest);
    tcase_add_test(tests, table_keeps_its_columns_with_extreme_values);
    tcase_add_test(tests, table_has_the_columns_that_the_search_can_fill);
    tcase_add_test(tests, a_drifting_hit_in_a_spectrogram_has_its_pointing_and_no_fft);
    tcase_add_loop_test(tests, sigmf_refuses_what_it_cannot_describe_before_any_hit, 0, 2);
    return suite;
}
