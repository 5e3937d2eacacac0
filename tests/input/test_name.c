#include "input/fixture.h"
#include "input/name.h"

#define J2000 51544.5 /* noon on 1 January 2000 */

static const struct {
    const char *name;
    double center_hz, rate_hz, start_mjd;
    const char *type;
} names[] = {
    {"SDRSharp_20000101_120000Z_433920000Hz_IQ.wav", 433920000, NAN, J2000, NULL},
    {"SDRSharp_20000101_120000Z_7100kHz_AF.wav", 7100000, NAN, J2000, NULL},
    {"SDRSharp_20000101_120000Z_0Hz_IQ.wav", NAN, NAN, J2000, NULL},
    {"1kHz tone SDRSharp_20000101_120000Z_7100kHz_IQ 3kHz.wav", 7100000, NAN, J2000, NULL},
    {"HDSDR_20000101_120000Z_15047kHz_RF.wav", 15047000, NAN, J2000, NULL},
    {"SDRuno_20000101_120000Z_1125kHz.wav", 1125000, NAN, J2000, NULL},
    {"SDRconnect_IQ_20000101_120000_7100000HZ.wav", 7100000, NAN, NAN, NULL},
    {"01-Jan-2000 120000.123 7.100MHz.wav", 7100000, NAN, NAN, NULL},
    {"01-Jan-2000 120000.123 7,100MHz.wav", 7100000, NAN, NAN, NULL},
    {"baseband_1420405751Hz_12-00-00_01-01-2000.wav", 1420405751, NAN, NAN, NULL},
    {"HackRF_20000101_120000Z_915000kHz_IQ.wav", 915e6, NAN, NAN, NULL},
    {"gqrx_20000101_120000_145800000_1800000_fc.raw", 145800000, 1800000, J2000, "cf32_le"},
    {"iss_gqrx_20000101_120000_145800000_96000_fc (1).raw", 145800000, 96000, J2000, "cf32_le"},
    {"gqrx_20000101_120000_145800000.wav", 145800000, NAN, J2000, NULL},
    {"20000101T120000Z_77500_HB9RYZ_iq.wav", 77500, NAN, J2000, NULL},
    {"20000101T120000Z_001.wav", NAN, NAN, J2000, NULL},
    {"g001_433.92M_250k.cu8", 433920000, 250000, NAN, "cu8"},
    {"x_868300kHz_1.024Msps.CS16", 868300000, 1024000, NAN, "ci16_le"},
    {"HackRF-20000101_120000-433_92MHz-2_5MSps-2MHz.complex16s", 433920000, 2500000, NAN, "ci8"},
    {"dish-2000_01_01_12_00_00_2216.500MHz_2.0Msps_ci16_be.bin", 2216500000, 2e6, NAN, "ci16_be"},
    {"100MHz_2Msps/20m_band_2k5.raw", NAN, NAN, NAN, NULL},
    {"HDSDR_20001301_120000Z.wav", NAN, NAN, NAN, NULL},
    {"a.data", NAN, NAN, NAN, "cu8"},
    {"a.complex16u", NAN, NAN, NAN, "cu8"},
    {"a.cs8", NAN, NAN, NAN, "ci8"},
    {"a.complex32s", NAN, NAN, NAN, "ci16_le"},
    {"a.cf32", NAN, NAN, NAN, "cf32_le"},
    {"a.cfile", NAN, NAN, NAN, "cf32_le"},
    {"a.complex", NAN, NAN, NAN, "cf32_le"},
    {"a.c64", NAN, NAN, NAN, "cf32_le"},
    {"a.rf64", NAN, NAN, NAN, NULL},
    {"", NAN, NAN, NAN, NULL},
};

START_TEST(names_give_what_their_writers_meant)
{
    oz_name name = oz_name_parse(names[_i].name);
    expect_near(name.center_hz, names[_i].center_hz, 0);
    expect_near(name.rate_hz, names[_i].rate_hz, 0);
    expect_near(name.start_mjd, names[_i].start_mjd, 0);
    ck_assert_pstr_eq(name.has_type ? ozma_sample_type_name(name.type) : NULL, names[_i].type);
}
END_TEST

START_TEST(an_ambiguous_name_is_warned_of)
{
    put(noise, NOISE_BYTES);
    const char *path = save("100MHz_200kHz_1Msps.cu8");
    ck_assert_double_eq(open_ok(path)->center_hz, 100e6);
    expect_warning("--center");
    options.center_hz = 1;
    open_ok(path);
    expect_warning(NULL);
}
END_TEST

Suite *name_suite(void)
{
    Suite *suite = suite_create("name");
    TCase *tcase = input_case(suite, "name");
    tcase_add_loop_test(tcase, names_give_what_their_writers_meant, 0, OZ_COUNT(names));
    tcase_add_test(tcase, an_ambiguous_name_is_warned_of);
    return suite;
}
