#include "input/fixture.h"

#define RATE 20000000
#define NO_SIZE 0xffffffffU
#define GIB (UINT64_C(1) << 30)
#define J2000 51544.5

/* Where put_start leaves the fields of a plain header. */
enum {
    RIFF_SIZE_AT = 4,
    CHANNELS_AT = 22,
    RATE_AT = 24,
    BITS_AT = 34
};

static void put_chunk(const char *id, uint64_t size)
{
    put_text(id);
    put_number(size, 4);
}

static void put_format(unsigned encoding, unsigned channels, unsigned bits, bool extensible)
{
    put_chunk("fmt ", extensible ? 40 : 16);
    put_number(extensible ? 0xfffe : encoding, 2);
    put_number(channels, 2);
    put_number(RATE, 4);
    put_number(RATE * channels * (bits / 8), 4);
    put_number(channels * bits / 8, 2);
    put_number(bits, 2);
    if (extensible) {
        put_number(22, 2);
        put_number(bits, 6);
        put_number(encoding, 2);
        put("\0\0\0\0\x10\0\x80\0\0\xaa\0\x38\x9b\x71", 14);
    }
}

static void put_start(unsigned channels, unsigned bits)
{
    put("RIFF\0\0\0\0WAVE", 12);
    put_format(1, channels, bits, false);
}

static void put_rf64_start(uint64_t data_bytes)
{
    put_text("RF64\xff\xff\xff\xffWAVE");
    put_chunk("ds64", 28);
    put_number(data_bytes ? data_bytes + 72 : 0, 8);
    put_number(data_bytes, 8);
    put_number(data_bytes / 4, 8);
    put_number(0, 4);
    put_format(1, 2, 16, false);
    put_chunk("data", NO_SIZE);
}

static void put_data(const void *samples, size_t bytes)
{
    put_chunk("data", bytes);
    put(samples, bytes);
}

static void put_auxi(size_t size, uint32_t center_hz)
{
    static const unsigned noon[] = {2000, 1, 6, 1, 12, 0, 0, 864};
    put_chunk("auxi", size);
    for (size_t i = 0; i < 16; i++)
        put_number(noon[i % 8], 2);
    put_number(center_hz, 4);
    put(NULL, size - 36);
}

static const char *finish(const char *name, bool piped)
{
    patch_number(RIFF_SIZE_AT, built_bytes - 8, 4);
    return save_or_pipe(name, piped);
}

START_TEST(every_encoding_comes_out_as_stored)
{
    static const struct {
        unsigned encoding, channels, bits;
        const char *type;
        unsigned tuners;
    } kinds[] = {{1, 2, 8, "cu8", 1},      {1, 2, 16, "ci16_le", 1}, {1, 2, 32, "ci32_le", 1},
                 {3, 2, 32, "cf32_le", 1}, {3, 2, 64, "cf64_le", 1}, {1, 1, 16, "ri16_le", 1},
                 {1, 3, 16, "ri16_le", 3}, {1, 4, 16, "ci16_le", 2}};
    for (size_t i = 0; i < 2 * OZ_COUNT(kinds); i++) {
        put("RIFF\0\0\0\0WAVE", 12);
        put_format(kinds[i / 2].encoding, kinds[i / 2].channels, kinds[i / 2].bits, i % 2);
        put_data(noise, NOISE_BYTES);
        const ozma_info *info = open_ok(finish("a.wav", _i));
        ck_assert_str_eq(info->format, "wav");
        ck_assert_double_eq(info->rate_hz, RATE);
        ck_assert((info->samples == OZMA_UNKNOWN_LENGTH) == _i);
        ck_assert(oz_recording_has_random_access(recording) == !_i);
        expect_layout(kinds[i / 2].type, kinds[i / 2].tuners);
        expect_samples(noise, NOISE_BYTES);
        expect_warning(NULL);
    }
}
END_TEST

START_TEST(values_of_24_bits_are_widened)
{
    static uint8_t wide[NOISE_BYTES / 3][4];
    for (size_t i = 0; i < OZ_COUNT(wide); i++)
        memcpy(&wide[i][1], noise + 3 * i, 3);
    put_start(2, 24);
    put_data(noise, NOISE_BYTES);
    open_ok(finish("a.wav", _i));
    expect_layout("ci32_le", 1);
    expect_samples(wide, sizeof wide);
}
END_TEST

START_TEST(wrong_sizes_lose_nothing)
{
    static const struct {
        uint32_t riff, data;
        const char *warning;
    } sizes[] = {
        {0, 0, "no length"},
        {36, 0, "no length"},
        {8, 0, "no length"},
        {NOISE_BYTES + 36, 0, "no length"},
        {NO_SIZE, 0, "no length"},
        {NO_SIZE, NO_SIZE, "no length"},
        {0x23, NO_SIZE, "no length"},
        {0, NOISE_BYTES, "wrong size"},
        {4036, 4000, "there are 48000"},
        {0x7ffff024, 0x7ffff000, "cut short at 48000"},
    };
    for (size_t i = 0; i < OZ_COUNT(sizes); i++) {
        put_start(2, 16);
        patch_number(RIFF_SIZE_AT, sizes[i].riff, 4);
        put_chunk("data", sizes[i].data);
        put(noise, NOISE_BYTES);
        open_ok(save_or_pipe("a.wav", _i));
        expect_samples(noise, NOISE_BYTES);
        expect_warning(sizes[i].warning);
    }
}
END_TEST

START_TEST(a_cut_file_gives_its_whole_frames)
{
    put_start(2, 16);
    put_chunk("data", NOISE_BYTES);
    put(noise, 10003);
    open_ok(save_or_pipe("a.wav", _i));
    expect_samples(noise, 10000);
    expect_warning("cut short");
    expect_warning("3 of its 4 bytes");
}
END_TEST

START_TEST(rf64_is_read_with_or_without_its_sizes)
{
    for (size_t declared = 0; declared <= NOISE_BYTES; declared += NOISE_BYTES) {
        put_rf64_start(declared);
        put(noise, NOISE_BYTES);
        open_ok(save_or_pipe("a.wav", _i));
        expect_samples(noise, NOISE_BYTES);
        expect_warning(declared ? NULL : "no length");
    }
}
END_TEST

START_TEST(what_follows_the_samples_is_left_out)
{
    static const struct {
        const char *start;
        size_t zeros;
        const char *warning;
    } tails[] = {{"LIST\x04", 7, NULL},
                 {"abcd\x05", 9, NULL},
                 {"", 512 << 10, "not samples"},
                 {"TAG", 125, "not samples"},
                 {"LIST\x40", 7, "cut short"}};
    for (size_t i = 0; i < OZ_COUNT(tails); i++) {
        put_start(2, 16);
        put_data(noise, NOISE_BYTES);
        put_text(tails[i].start);
        put(NULL, tails[i].zeros);
        open_ok(finish("a.wav", _i));
        expect_samples(noise, NOISE_BYTES);
        expect_warning(tails[i].warning);
    }
}
END_TEST

START_TEST(odd_chunks_may_lack_their_padding)
{
    for (size_t padding = 0; padding < 2; padding++) {
        put_start(1, 8);
        put_chunk("note", 3);
        put("abc", 3 + padding);
        put_data(noise, 0x4141); /* the size too spells letters */
        put(NULL, padding);
        put_chunk("LIST", 0);
        open_ok(finish("a.wav", _i));
        expect_samples(noise, 0x4141);
        expect_warning(padding ? NULL : "padding");
    }
}
END_TEST

START_TEST(kiwi_chunks_are_joined)
{
    static const struct {
        size_t cut, lost;
        const char *warning;
    } endings[] = {{0, 0, NULL},
                   {1000, 1000, "cut short"},
                   {2048, 2048, "cut short"},
                   {2051, 2048, "not samples"},
                   {2060, 2048, "cut short"}};
    const size_t chunk = 2048;
    for (size_t i = 0; i < OZ_COUNT(endings); i++) {
        put_start(2, 16);
        for (size_t at = 0; at < 20 * chunk; at += chunk) {
            put_chunk("kiwi", 10);
            put(NULL, 10);
            put_data(noise + at, chunk);
        }
        built_bytes -= endings[i].cut;
        open_ok(finish("a.wav", _i));
        expect_samples(noise, 20 * chunk - endings[i].lost);
        expect_warning(endings[i].warning);
    }
}
END_TEST

START_TEST(twin_channels_are_real_audio)
{
    static int16_t twins[12000][2];
    uint64_t seed = 3;
    for (size_t i = 3000; i < OZ_COUNT(twins); i++) {
        twins[i][0] = (int16_t)(3000 * test_normal(&seed));
        twins[i][1] = (int16_t)(0.98 * twins[i][0] + 3 * test_normal(&seed));
    }
    for (int forced = 0; forced < 2; forced++) {
        options.channel_use = forced ? OZMA_CHANNELS_IQ : OZMA_CHANNELS_AUTO;
        put_start(2, 16);
        put_data(twins, sizeof twins);
        open_ok(finish("a.wav", _i));
        expect_layout(forced ? "ci16_le" : "ri16_le", forced ? 1 : 2);
        expect_samples(twins, sizeof twins);
        expect_warning(forced ? NULL : "--iq");
    }
}
END_TEST

START_TEST(a_carrier_at_45_degrees_is_still_iq)
{
    static int16_t frames[12000][2];
    for (size_t i = 0; i < OZ_COUNT(frames); i++) {
        frames[i][0] = (int16_t)(20000 + noise[2 * i]);
        /* Nor does a stretch of twins at the start decide. */
        frames[i][1] = (int16_t)(20000 + noise[2 * i + (i > 4096)]);
    }
    put_start(2, 16);
    put_data(frames, sizeof frames);
    open_ok(finish("a.wav", false));
    expect_layout("ci16_le", 1);
}
END_TEST

static const char *save_plain(const char *name, unsigned channels)
{
    put_start(channels, 16);
    put_data(noise, NOISE_BYTES);
    return finish(name, false);
}

START_TEST(options_decide_how_channels_are_read)
{
    open_ok(save_plain("SDRSharp_20000101_120000Z_7000000Hz_AF.wav", 2));
    expect_layout("ri16_le", 2);
    options.swap_iq = true;
    ck_assert(open_ok(save_plain("a.wav", 2))->swap_iq);
    options.channel_use = OZMA_CHANNELS_REAL;
    ck_assert(!open_ok(save_plain("a.wav", 2))->swap_iq);
    expect_layout("ri16_le", 2);
    expect_warning("--swap-iq");
    options.channel_use = OZMA_CHANNELS_IQ;
    expect_refusal(save_plain("a.wav", 1), OZMA_ERROR_USAGE, "pairs");

    options.type = "cu8";
    for (unsigned channels = 1; channels <= 2; channels++) {
        open_ok(save_plain("a.wav", channels));
        expect_layout("cu8", 1);
        expect_samples(noise, NOISE_BYTES);
        expect_warning("header says i16_le");
    }
}
END_TEST

START_TEST(over_4_gib_is_read_whole)
{
    const uint64_t bytes = 9 * GIB + NOISE_BYTES;
    const uint64_t declared[] = {bytes % (4 * GIB), NO_SIZE, 0};
    if (_i < 3) {
        put_start(2, 16);
        put_chunk("data", declared[_i]);
    } else {
        put_rf64_start(_i == 3 ? bytes : 0);
    }
    size_t header_bytes = built_bytes;
    const char *path = save("big.wav");
    put(noise, NOISE_BYTES);
    put_auxi(164, 1420000000);
    save_at(path, header_bytes + bytes - NOISE_BYTES);
    put(noise, NOISE_BYTES);
    save_at(path, header_bytes + declared[0]);

    const ozma_info *info = open_ok(path);
    ck_assert_uint_eq(info->samples, bytes / 4);
    ck_assert_double_eq(info->center_hz, 1420000000);
    expect_warning(_i == 3 ? "wrong size" : "9663724416");
    uint8_t last[64];
    ck_assert_int_eq(oz_recording_read_at(recording, bytes - 64, last, 64, &error), OZMA_OK);
    ck_assert_mem_eq(last, noise + NOISE_BYTES - 64, 64);
    unlink(path);
}
END_TEST

START_TEST(a_wrapped_size_over_silence_is_no_padding)
{
    put_start(2, 16);
    put_data(noise, NOISE_BYTES);
    size_t wrapped = built_bytes;
    const char *path = finish("big.wav", false);
    ck_assert_int_eq(truncate(path, (off_t)(4 * GIB + wrapped)), 0);
    ck_assert_uint_eq(open_ok(path)->samples, GIB + NOISE_BYTES / 4);
    unlink(path);
}
END_TEST

static const char *save_with_auxi(const char *name, size_t size, uint32_t center_hz, bool piped)
{
    put_start(2, 16);
    put_auxi(size, center_hz);
    put_data(noise, NOISE_BYTES);
    return finish(name, piped);
}

START_TEST(binary_auxi_gives_centre_and_start)
{
    for (size_t size = 36; size <= 164; size += 64) {
        const ozma_info *info = open_ok(save_with_auxi("a.wav", size, 4000000000U, _i));
        ck_assert_double_eq(info->center_hz, 4e9);
        expect_near(info->start_mjd, J2000 + 1e-5, 1e-10);
        expect_samples(noise, NOISE_BYTES);
    }
}
END_TEST

START_TEST(xml_auxi_gives_centre_and_start)
{
    static const char xml[] = "<?xml version=\"1.0\"?><SDR-XML-Root><Definition Folder=\"C:\" "
                              "OldRadioCenterFreq=\"5\" RadioCenterFreq=\"10489750000\" "
                              "UTCSeconds=\"946728000\"/></SDR-XML-Root> ";
    for (size_t width = 1; width <= 2; width++) {
        put_start(2, 16);
        put_chunk("auxi", width * sizeof xml);
        for (size_t i = 0; i < sizeof xml; i++)
            put_number((uint8_t)xml[i], width);
        put_data(noise, NOISE_BYTES);
        const ozma_info *info = open_ok(finish("a.wav", _i));
        ck_assert_double_eq(info->center_hz, 10489750000);
        ck_assert_double_eq(info->start_mjd, J2000);
    }
}
END_TEST

START_TEST(options_beat_the_file_which_beats_its_name)
{
    const char *name = "HDSDR_20000102_120000Z_7000kHz_RF.wav";
    expect_near(open_ok(save_plain(name, 2))->start_mjd, J2000 + 1, 0);
    ck_assert_double_eq(open_ok(save_with_auxi(name, 164, 0, false))->center_hz, 7000000);
    ck_assert_double_eq(open_ok(save_with_auxi("10GHz.wav", 164, 1410065408, false))->center_hz,
                        1e10);
    expect_near(open_ok(save_plain("rate_20MHz.wav", 2))->center_hz, NAN, 0);

    const char *path = save_with_auxi(name, 164, 7000123, false);
    const ozma_info *info = open_ok(path);
    ck_assert_double_eq(info->center_hz, 7000123);
    expect_near(info->start_mjd, J2000, 1e-4);
    options.center_hz = 0;
    options.rate_hz = 12000.5;
    options.start_mjd = 60000;
    info = open_ok(path);
    ck_assert(info->center_hz == 0 && info->rate_hz == 12000.5 && info->start_mjd == 60000);
}
END_TEST

START_TEST(absurd_headers_are_refused)
{
    static const struct {
        size_t at, width;
        uint32_t value;
        const char *words;
    } faults[] = {{CHANNELS_AT, 2, 0, "0 channels"}, {CHANNELS_AT, 2, 65535, "65535 channels"},
                  {RATE_AT, 4, 0, "add --rate"},     {BITS_AT, 2, 0, "0 bits"},
                  {BITS_AT, 2, 128, "128 bits"},     {12, 1, 'x', "\"fmt \""},
                  {16, 4, NO_SIZE, "no data chunk"}};
    for (size_t i = 0; i < OZ_COUNT(faults); i++) {
        put_start(2, 16);
        put_data(noise, 400);
        patch_number(faults[i].at, faults[i].value, faults[i].width);
        expect_refusal(finish("a.wav", _i), OZMA_ERROR_INPUT, faults[i].words);
    }
}
END_TEST

START_TEST(a_header_alone_is_refused)
{
    for (size_t bytes = 4; bytes < 48; bytes++) {
        put_start(2, 16);
        put_data(noise, 400);
        built_bytes = bytes;
        expect_refusal(save("a.wav"), OZMA_ERROR_INPUT, bytes < 44 ? "header" : "no samples");
    }
}
END_TEST

Suite *wav_suite(void)
{
    Suite *suite = suite_create("wav");
    /* Each of these runs on a file, then on a pipe. */
    TCase *tcase = input_case(suite, "file and pipe");
    tcase_add_loop_test(tcase, every_encoding_comes_out_as_stored, 0, 2);
    tcase_add_loop_test(tcase, values_of_24_bits_are_widened, 0, 2);
    tcase_add_loop_test(tcase, wrong_sizes_lose_nothing, 0, 2);
    tcase_add_loop_test(tcase, a_cut_file_gives_its_whole_frames, 0, 2);
    tcase_add_loop_test(tcase, rf64_is_read_with_or_without_its_sizes, 0, 2);
    tcase_add_loop_test(tcase, what_follows_the_samples_is_left_out, 0, 2);
    tcase_add_loop_test(tcase, odd_chunks_may_lack_their_padding, 0, 2);
    tcase_add_loop_test(tcase, kiwi_chunks_are_joined, 0, 2);
    tcase_add_loop_test(tcase, twin_channels_are_real_audio, 0, 2);
    tcase_add_loop_test(tcase, binary_auxi_gives_centre_and_start, 0, 2);
    tcase_add_loop_test(tcase, xml_auxi_gives_centre_and_start, 0, 2);
    tcase_add_loop_test(tcase, absurd_headers_are_refused, 0, 2);

    tcase = input_case(suite, "file");
    tcase_add_loop_test(tcase, over_4_gib_is_read_whole, 0, 5);
    tcase_add_test(tcase, a_wrapped_size_over_silence_is_no_padding);
    tcase_add_test(tcase, a_carrier_at_45_degrees_is_still_iq);
    tcase_add_test(tcase, options_decide_how_channels_are_read);
    tcase_add_test(tcase, options_beat_the_file_which_beats_its_name);
    tcase_add_test(tcase, a_header_alone_is_refused);
    return suite;
}
