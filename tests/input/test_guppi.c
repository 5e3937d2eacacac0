#include "input/fixture.h"

#define CARD 80

/* The scan being built. Block b's voltages are `noise` from byte 100 b. */
static struct scan {
    unsigned bits, polarizations, parts, samples, overlap;
    const char *cards[8]; /* these come last, and so override the usual ones */
} scan;

static size_t block_bytes(void)
{
    return scan.parts * scan.samples * scan.polarizations * 2 * scan.bits / 8;
}

static void set_up(void)
{
    scan = (struct scan){.bits = 8, .polarizations = 2, .parts = 4, .samples = 32};
}

static void put_card(const char *text)
{
    char card[CARD + 1];
    snprintf(card, sizeof card, "%-80s", text);
    put_text(card);
}

static void put_integer(const char *keyword, long long value)
{
    char card[CARD];
    snprintf(card, sizeof card, "%-8s= %20lld", keyword, value);
    put_card(card);
}

static void put_header(long long counter)
{
    put_card("BACKEND = 'GUPPI   '");
    put_integer("BLOCSIZE", (long long)block_bytes());
    put_integer("OBSNCHAN", scan.parts);
    put_integer("NPOL", scan.polarizations);
    put_integer("NBITS", scan.bits);
    put_integer("OVERLAP", scan.overlap);
    put_integer("PKTIDX", counter);
    put_card("OBSFREQ = '1500.   '");
    put_card("OBSBW   = -4e-3 / MHz");
    put_card("TBIN    = 0.001");
    put_card("STT_IMJD= 60000");
    put_card("STT_SMJD= 43200");
    for (size_t i = 0; scan.cards[i]; i++)
        put_card(scan.cards[i]);
    put_card("END");
}

static void put_block(size_t block, long long counter)
{
    put_header(counter);
    put(noise + 100 * block, block_bytes());
}

/* Value `index` of a block, as the format defines it and as Ozma is to widen it. */
static int value_at(size_t block, size_t index)
{
    const uint8_t *byte = noise + 100 * block + index * scan.bits / 8;
    static const double levels[] = {3.335875, 1, -1, -3.335875};
    switch (scan.bits) {
    case 2:
        return (int)lround(8000 * levels[*byte >> (6 - index % 4 * 2) & 3]);
    case 4:
        return (int8_t)(index % 2 ? *byte << 4 : *byte & 0xf0) / 16;
    case 8:
        return (int8_t)*byte;
    default:
        return (int16_t)(byte[0] | byte[1] << 8);
    }
}

/* A digit for each block in time, and '-' for one that was dropped. */
static void expect_blocks(const char *blocks)
{
    static uint8_t wanted[NOISE_BYTES];
    size_t values = 2 * scan.polarizations;
    size_t bytes = 0;
    for (size_t part = 0; part < scan.parts; part++) {
        for (const char *block = blocks; *block; block++) {
            size_t repeated = block > blocks ? scan.overlap * values : 0;
            for (size_t i = repeated; i < scan.samples * values; i++) {
                int value = *block == '-' ? 0
                                          : value_at((size_t)(*block - '0'),
                                                     part * scan.samples * values + i);
                wanted[bytes++] = (uint8_t)value;
                if (scan.bits == 2 || scan.bits == 16)
                    wanted[bytes++] = (uint8_t)((unsigned)value >> 8);
            }
        }
    }
    expect_samples(wanted, bytes);
}

START_TEST(every_coding_is_read)
{
    scan.bits = 2U << _i % 4;
    scan.polarizations = 1 + _i / 4 % 2;
    scan.overlap = _i / 8 * 6;
    scan.samples = 33; /* with 2 bits, a channel can then start inside a byte */
    for (size_t block = 0; block < 3; block++)
        put_block(block, 10 * (long long)block);
    const ozma_info *info = open_ok(save("a.raw"));
    expect_layout(scan.bits == 4 || scan.bits == 8 ? "ci8" : "ci16_le", scan.polarizations);
    ck_assert_int_eq(info->polarized, scan.polarizations == 2);
    expect_near(info->voltage_unit, scan.bits == 2 ? 8000 : scan.bits == 16 ? 32767 : 127, 0);
    expect_blocks("012");
    expect_warning(NULL);
}
END_TEST

START_TEST(header_is_described)
{
    scan.parts = 8;
    const char *cards[] = {"NANTS   = 2",
                           "NPOL    = 4",
                           "RA_STR  = '17:10:3.984'",
                           "DEC_STR = '-00:22:59.16'",
                           "SRC_NAME= 'Barnard's star  '",
                           "TELESCOP= 'MeerKAT '",
                           "STT_OFFS= 0.25"};
    memcpy(scan.cards, cards, sizeof cards);
    put_block(0, 300);
    put_block(1, 303);
    const char *path = save("a.raw");
    const ozma_info *info = open_ok(path);
    ck_assert(info->antennas == 2 && info->coarse_channels == 4 && info->telescope_id == 64);
    expect_near(info->center_hz, 1500e6, 0);
    expect_near(info->coarse_step_hz, -1000, 1e-9);
    expect_near(info->rate_hz, 1000, 1e-9);
    expect_near(info->ra_deg, 257.5166, 1e-9);
    expect_near(info->dec_deg, -0.3831, 1e-9);
    ck_assert_str_eq(info->source, "Barnard's star");
    ck_assert_str_eq(info->provenance.raw_file, "a.raw");
    expect_near(info->provenance.scan_start_mjd, 60000.5, 0);
    expect_near((info->start_mjd - 60000.5) * 86400, 0.25 + 100 * 0.032, 1e-5);
    expect_blocks("01");
    options.channel_use = OZMA_CHANNELS_REAL;
    expect_refusal(path, OZMA_ERROR_USAGE, "--real");
}
END_TEST

START_TEST(an_array_counts_from_pktstart)
{
    scan.cards[0] = "PKTSTART= 4000000000000";
    put_block(0, 4000000000064);
    put_block(1, 4000000000096);
    expect_near((open_ok(save("a.raw"))->start_mjd - 60000.5) * 86400, 0.064, 1e-5);
}
END_TEST

enum {
    PAD_LENGTH,
    PAD_OFFSET,
    PAD_DATA_TOO,
    PAD_NEVER_EMPTY,
    PAD_NOTHING,
    PADDINGS
};

START_TEST(each_writers_padding_is_followed)
{
    scan.cards[0] = "DIRECTIO= '1       '";
    scan.samples = 33;
    for (size_t block = 0; block < 3; block++) {
        size_t start = built_bytes;
        put_header((long long)block);
        if (_i == PAD_NEVER_EMPTY) { /* 32 cards need no padding, and get 512 bytes */
            built_bytes -= CARD;
            while (built_bytes - start < 31 * CARD)
                put_card("FILLER  = 0");
            put_card("END");
        }
        if (_i != PAD_NOTHING)
            put(NULL, 512 - (built_bytes - (_i == PAD_OFFSET ? 0 : start)) % 512);
        put(noise + 100 * block, block_bytes());
        if (_i == PAD_DATA_TOO)
            put(NULL, 512 - built_bytes % 512);
    }
    open_ok(save("a.raw"));
    expect_blocks("012");
    expect_warning(NULL);
}
END_TEST

static const struct {
    long long counters[6]; /* ends with 0 */
    const char *blocks, *warning;
} jumps[] = {
    {{10, 20, 50, 60}, "01--23", "dropped 2 of 6 blocks"},
    {{10, 30, 40}, "0-12", "dropped 1 of 4"},
    {{10, 30, 50, 60}, "0-1-23", "dropped 2 of 6"},
    {{10, 20, 20, 30}, "013", "repeat"},
    {{10, 20, 30, 5}, "012", "from 30 to 5"},
    {{100, 200, 300, 301, 400}, "012", "left out: 2"},
    {{10, 20, 30, 1000000000000000000}, "012", "the scan ends there"},
    {{7, 7, 7}, "012", "does not rise"},
};

START_TEST(counter_places_the_blocks)
{
    for (size_t block = 0; jumps[_i].counters[block]; block++)
        put_block(block, jumps[_i].counters[block]);
    const ozma_info *info = open_ok(save("a.raw"));
    expect_blocks(jumps[_i].blocks);
    expect_warning(jumps[_i].warning);
    size_t dropped = 0;
    for (const char *block = jumps[_i].blocks; *block; block++)
        dropped += *block == '-';
    ck_assert_uint_eq(info->dropped_samples, dropped * scan.samples);
}
END_TEST

START_TEST(any_name_gives_the_whole_sequence)
{
    put_block(0, 0);
    put_block(1, 1);
    save("s.1.0000.raw");
    put_block(2, 2);
    put_block(3, 3);
    built_bytes--;
    save("s.1.0001.raw");
    put_block(4, 4);
    save("s.1.0002.raw");
    put_block(5, 9);
    save("s.1.0004.raw");
    const char *names[] = {"s.1.0000.raw", "s.1", "s.1.", "s.1.0002.raw"};
    for (size_t i = 0; i < OZ_COUNT(names); i++) {
        ck_assert_str_eq(open_ok(test_temp_path(names[i]))->provenance.raw_file, names[0]);
        expect_blocks("012-4");
        expect_warning("last block of s.1.0001.raw has only 511 of its 512");
        expect_warning("s.1.0003.raw is missing");
        ck_assert(ozma_recording_reads_from(recording, test_temp_path("s.1.0001.raw")));
        ck_assert(!ozma_recording_reads_from(recording, test_temp_path("s.1.0004.raw")));
    }
    expect_warning("read whole, from s.1.0000.raw");
    open_ok(test_temp_path("s.1.0004.raw"));
    expect_blocks("5");
}
END_TEST

START_TEST(a_bad_later_header_ends_the_file)
{
    put_block(0, 0);
    scan.cards[0] = "OBSFREQ = 1501";
    put_block(1, 1);
    open_ok(save("a.raw"));
    expect_blocks("0");
    expect_warning("changes the format or the band");
    put_block(0, 0);
    put(NULL, 1000);
    open_ok(save("a.raw"));
    expect_blocks("0");
    expect_warning("is damaged");
}
END_TEST

START_TEST(absurd_headers_are_refused)
{
    static const char *const faults[][2] = {
        {"BLOCSIZE= 0", "BLOCSIZE"},
        {"BLOCSIZE= -512", "BLOCSIZE"},
        {"BLOCSIZE= 1e30", "BLOCSIZE"},
        {"BLOCSIZE= 513", "not whole samples"},
        {"BLOCSIZE= 1048576", "no whole block"},
        {"OBSNCHAN= 0", "OBSNCHAN"},
        {"NPOL    = 3", "NPOL"},
        {"NBITS   = 32", "NBITS is 32"},
        {"NBITS   = 'eight'", "text where a number"},
        {"NANTS   = 3", "NANTS 3"},
        {"NANTS   = 0", "NANTS 0"},
        {"OVERLAP = 32", "OVERLAP"},
        {"OVERLAP = -1", "OVERLAP"},
        {"OBSBW   = 0", "OBSBW"},
        {"TBIN    = 0", "TBIN"},
        {"OBSFREQ = 1e30", "OBSFREQ"},
        {"PKTFMT  = 'SIMPLE  '", "PKTFMT = SIMPLE"},
        {"CHANMAJ = 1", "CHANMAJ"},
    };
    for (size_t i = 0; i < OZ_COUNT(faults); i++) {
        scan.cards[0] = faults[i][0];
        put_block(0, 0);
        expect_refusal(save("a.raw"), OZMA_ERROR_INPUT, faults[i][1]);
    }
    put_header(0);
    built_bytes--;
    expect_refusal(save("a.raw"), OZMA_ERROR_INPUT, "cut short");
    for (int i = 0; i < 5000; i++)
        put_card("FILLER  = 0");
    expect_refusal(save("a.raw"), OZMA_ERROR_INPUT, "no END card");
    put_block(0, 0);
    expect_refusal(save_to_pipe(), OZMA_ERROR_INPUT, "from a pipe");
}
END_TEST

Suite *guppi_suite(void)
{
    Suite *suite = suite_create("guppi");
    TCase *tcase = input_case(suite, "guppi");
    tcase_add_checked_fixture(tcase, set_up, NULL);
    tcase_add_loop_test(tcase, every_coding_is_read, 0, 16);
    tcase_add_test(tcase, header_is_described);
    tcase_add_test(tcase, an_array_counts_from_pktstart);
    tcase_add_loop_test(tcase, each_writers_padding_is_followed, 0, PADDINGS);
    tcase_add_loop_test(tcase, counter_places_the_blocks, 0, OZ_COUNT(jumps));
    tcase_add_test(tcase, any_name_gives_the_whole_sequence);
    tcase_add_test(tcase, a_bad_later_header_ends_the_file);
    tcase_add_test(tcase, absurd_headers_are_refused);
    return suite;
}
