/* Pushes samples of its own into a search, and prints the hits.
 *
 *     cc push.c $(pkg-config --cflags --libs ozma) -lm -o push
 */
#include <math.h>
#include <ozma.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    RATE_HZ = 1000000,
    TONE_OFFSET_HZ = 125000,
    BLOCK_SAMPLES = 10000,
    BLOCKS = 200
};

static float noise(uint64_t *state)
{
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (float)(*state >> 40) * 0x1p-24F - 0.5F;
}

/* Stands in for a receiver: a tone 22 dB under the noise. */
static void receive(float samples[BLOCK_SAMPLES][2], int block, uint64_t *state)
{
    for (int i = 0; i < BLOCK_SAMPLES; i++) {
        double phase = 2 * acos(-1) * TONE_OFFSET_HZ / RATE_HZ * (block * BLOCK_SAMPLES + i);
        samples[i][0] = noise(state) + 0.03F * (float)cos(phase);
        samples[i][1] = noise(state) + 0.03F * (float)sin(phase);
    }
}

static bool print_hit(void *context, const ozma_hit *hit)
{
    (void)context;
    printf("%s at %.4f MHz, SNR %.0f\n", ozma_kind_name(hit->kind), hit->freq_hz / 1e6, hit->snr);
    return true;
}

static ozma_status search_receiver(ozma_device *device, ozma_error *error)
{
    ozma_info info;
    ozma_info_init(&info, (ozma_sample_type){.scalar = OZMA_F32, .is_complex = true}, RATE_HZ);
    info.center_hz = 1420e6;

    ozma_search_options options;
    ozma_search_options_init(&options);
    options.fft[0] = 4096;
    options.fft_count = 1;
    options.on_hit = print_hit;

    ozma_search *search;
    ozma_status status = ozma_search_create(device, &info, &options, &search, error);
    if (status != OZMA_OK)
        return status;
    uint64_t state = 1;
    for (int block = 0; block < BLOCKS && status == OZMA_OK; block++) {
        float samples[BLOCK_SAMPLES][2];
        receive(samples, block, &state);
        status = ozma_search_push(search, samples, sizeof samples, error);
    }
    if (status == OZMA_OK)
        status = ozma_search_finish(search, error);
    ozma_search_destroy(search);
    return status;
}

int main(void)
{
    ozma_device_options options;
    ozma_device_options_init(&options);
    ozma_device *device;
    ozma_error error;
    ozma_status status = ozma_device_open(&options, &device, &error);
    if (status == OZMA_OK) {
        status = search_receiver(device, &error);
        ozma_device_close(device);
    }
    if (status != OZMA_OK)
        fprintf(stderr, "push: %s\n", error.message);
    return status == OZMA_OK ? EXIT_SUCCESS : EXIT_FAILURE;
}
