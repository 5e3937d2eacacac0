// The usual way from signed 8-bit I/Q to summed power spectra: a kernel that unpacks and windows,
// cuFFT in place, and a kernel that sums the powers. It does the work of ozma_time_spectra, on as
// much input.
//
// Usage: cufft_baseline AVERAGE FFT...
// Prints the device's name, then a line for each length: the length, and samples a second.
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <random>
#include <vector>

#include <cufft.h>

namespace
{

constexpr unsigned SAMPLES = 1U << 28;
constexpr unsigned BLOCK = 256;
constexpr int ROUNDS = 21;

void check(int code, const char *what)
{
    if (code == 0)
        return;
    std::fprintf(stderr, "cufft_baseline: %s failed with code %d\n", what, code);
    std::exit(1);
}

#define CHECK(call) check(call, #call)

template <typename T> T *allocate(size_t count)
{
    T *memory;
    CHECK(cudaMalloc(&memory, count * sizeof(T)));
    return memory;
}

template <typename T> void upload(void *to, const std::vector<T> &from)
{
    CHECK(cudaMemcpy(to, from.data(), from.size() * sizeof(T), cudaMemcpyHostToDevice));
}

// Both kernels take two samples or bins a thread, so that their wide accesses are of 16 bytes.
__global__ void unpack(const char4 *samples, const float2 *window, unsigned pairs, float4 *points)
{
    unsigned i = blockIdx.x * BLOCK + threadIdx.x;
    char4 two = samples[i];
    float2 weight = window[i & (pairs - 1)];
    points[i] = make_float4(two.x * weight.x, two.y * weight.x, two.z * weight.y, two.w * weight.y);
}

__global__ void sum_powers(const float4 *points, unsigned pairs, unsigned average, float2 *rows)
{
    unsigned i = blockIdx.x * BLOCK + threadIdx.x;
    unsigned pair = i & (pairs - 1);
    const float4 *column = points + (i - pair) * average + pair;
    float2 sum = make_float2(0, 0);
#pragma unroll 8
    for (unsigned spectrum = 0; spectrum < average; spectrum++) {
        float4 two = column[spectrum * pairs];
        sum.x += two.x * two.x + two.y * two.y;
        sum.y += two.z * two.z + two.w * two.w;
    }
    rows[i ^ (pairs / 2)] = sum;
}

template <typename Work> double median_seconds(Work work)
{
    cudaEvent_t start, stop;
    CHECK(cudaEventCreate(&start));
    CHECK(cudaEventCreate(&stop));
    work();
    std::vector<float> milliseconds(ROUNDS);
    for (float &elapsed : milliseconds) {
        CHECK(cudaEventRecord(start));
        work();
        CHECK(cudaEventRecord(stop));
        CHECK(cudaEventSynchronize(stop));
        CHECK(cudaEventElapsedTime(&elapsed, start, stop));
    }
    CHECK(cudaEventDestroy(start));
    CHECK(cudaEventDestroy(stop));
    std::sort(milliseconds.begin(), milliseconds.end());
    return 1e-3 * milliseconds[ROUNDS / 2];
}

double samples_per_second(const char4 *samples, unsigned length, unsigned average)
{
    std::vector<float> hann(length);
    for (unsigned n = 0; n < length; n++)
        hann[n] = static_cast<float>(0.5 - 0.5 * std::cos(2 * M_PI * n / length));
    auto *window = allocate<float2>(length / 2);
    upload(window, hann);
    auto *points = allocate<float4>(SAMPLES / 2);
    auto *rows = allocate<float2>(SAMPLES / 2 / average);
    cufftHandle plan;
    CHECK(cufftPlan1d(&plan, length, CUFFT_C2C, SAMPLES / length));

    double seconds = median_seconds([&] {
        unpack<<<SAMPLES / 2 / BLOCK, BLOCK>>>(samples, window, length / 2, points);
        auto *in_place = reinterpret_cast<cufftComplex *>(points);
        CHECK(cufftExecC2C(plan, in_place, in_place, CUFFT_FORWARD));
        sum_powers<<<SAMPLES / 2 / average / BLOCK, BLOCK>>>(points, length / 2, average, rows);
        CHECK(cudaGetLastError());
    });

    CHECK(cufftDestroy(plan));
    CHECK(cudaFree(rows));
    CHECK(cudaFree(points));
    CHECK(cudaFree(window));
    return SAMPLES / seconds;
}

unsigned parse_power_of_two(const char *text, unsigned least, unsigned most)
{
    char *end;
    unsigned long value = std::strtoul(text, &end, 10);
    if (*end == '\0' && value >= least && value <= most && (value & (value - 1)) == 0)
        return static_cast<unsigned>(value);
    std::fprintf(stderr, "cufft_baseline: '%s' is not a power of two from %u to %u\n", text, least,
                 most);
    std::exit(2);
}

} // namespace

int main(int argc, char **argv)
{
    if (argc < 3) {
        std::fputs("usage: cufft_baseline AVERAGE FFT...\n", stderr);
        return 2;
    }
    unsigned average = parse_power_of_two(argv[1], 1, SAMPLES / 2 / BLOCK);
    cudaDeviceProp device;
    CHECK(cudaGetDeviceProperties(&device, 0));
    std::puts(device.name);

    std::vector<uint64_t> noise(SAMPLES / 4);
    std::generate(noise.begin(), noise.end(), std::mt19937_64());
    auto *samples = allocate<char4>(SAMPLES / 2);
    upload(samples, noise);
    for (int i = 2; i < argc; i++) {
        unsigned length = parse_power_of_two(argv[i], 4, SAMPLES / average);
        std::printf("%u %.4g\n", length, samples_per_second(samples, length, average));
    }
    CHECK(cudaFree(samples));
}
