#include "output/fixture.h"

#include <math.h>
#include <string.h>

void oz_test_suites(SRunner *runner)
{
    srunner_add_suite(runner, formats_suite());
    srunner_add_suite(runner, text_suite());
    srunner_add_suite(runner, writer_suite());
}

ozma_info example_info(void)
{
    ozma_info info;
    ozma_info_init(&info, (ozma_sample_type){.scalar = OZMA_I16, .is_complex = true}, 1e6);
    info.path = "sky.wav";
    info.samples = 10000000;
    info.center_hz = 100e9;
    info.start_mjd = 60000.5;
    return info;
}

ozma_hit example_hit(void)
{
    return (ozma_hit){.kind = OZMA_TONE,
                      .time_s = 1.5,
                      .duration_s = 2.25,
                      .mjd = 60000.500017361112,
                      .freq_hz = 100000012345.678,
                      .width_hz = 244.140625,
                      .freq_low_hz = 100000012223.5,
                      .freq_high_hz = 100000012467.75,
                      .period_s = NAN,
                      .power = 12.5,
                      .snr = 269.5,
                      .log10_p = -2140.25,
                      .fft = 4096,
                      .bin = 2099,
                      .row = 5000000000,
                      .flags = OZMA_FLAG_DC | OZMA_FLAG_CLIPPED};
}

ozma_writer *open_writer(const char *path, const char *format, size_t recordings)
{
    ozma_writer_options options;
    ozma_writer_options_init(&options);
    options.path = path;
    options.format = format;
    options.recordings = recordings;
    ozma_writer *writer = NULL;
    ozma_error error;
    ck_assert_msg(ozma_writer_open(&options, &writer, &error) == OZMA_OK, "%s", error.message);
    return writer;
}

const char *read_text(const char *path)
{
    static char text[1 << 20];
    FILE *file = fopen(path, "r");
    ck_assert_ptr_nonnull(file);
    text[fread(text, 1, sizeof text - 1, file)] = '\0';
    fclose(file);
    return text;
}

const char *write_hits(const char *format, const ozma_info *info, const ozma_hit *hits,
                       size_t count)
{
    const char *path = test_temp_path("result");
    ozma_writer *writer = open_writer(path, format, 1);
    ck_assert_int_eq(ozma_writer_begin(writer, info, NULL), OZMA_OK);
    for (size_t i = 0; i < count; i++)
        ck_assert_int_eq(ozma_writer_add(writer, &hits[i], NULL), OZMA_OK);
    ck_assert_int_eq(ozma_writer_end(writer, NULL), OZMA_OK);
    ck_assert_int_eq(ozma_writer_commit(writer, NULL), OZMA_OK);
    return read_text(path);
}

size_t count_of(const char *text, const char *part)
{
    size_t count = 0;
    for (; (text = strstr(text, part)); text++)
        count++;
    return count;
}
