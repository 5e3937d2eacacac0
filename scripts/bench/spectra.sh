#!/usr/bin/env bash
# Usage: scripts/bench/spectra.sh [OZMA]
# Times signed 8-bit I/Q on an NVIDIA GPU to summed power spectra, in Ozma and with cuFFT, and
# prints a Markdown table. Needs nvcc. OZMA is the program to time; by default it is built here.
#
#   AVERAGE   spectra summed into a row, a power of two (default: 16)
#   DEVICE    Ozma's name for the GPU (default: opencl)
set -euo pipefail
export LC_ALL=C

here=$(dirname -- "$(realpath -- "$0")")
ozma=${1:-$here/../run}
average=${AVERAGE:-16}
lengths=()
for ((bits = 8; bits <= 20; bits++)); do
    lengths+=($((1 << bits)))
done

folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT

nvcc -O3 -arch=native -o "$folder/baseline" "$here/cufft_baseline.cu" -lcufft
"$folder/baseline" "$average" "${lengths[@]}" >"$folder/cufft"
"$ozma" bench --json --device "${DEVICE:-opencl}" --average "$average" \
    --fft "$(IFS=, && echo "${lengths[*]}")" >"$folder/ozma"

# Prints a field of each of Ozma's results.
field() {
    sed -E "s/.*\"$1\": *\"?([^\",}]*).*/\1/" "$folder/ozma"
}

gpu=$(head -n 1 "$folder/cufft")
timed=$(field device | sort -u)
if [[ $timed != "$gpu" ]]; then
    echo "$0: Ozma ran on '$timed', but cuFFT on '$gpu': set DEVICE (see 'ozma devices')" >&2
    exit 1
fi

echo "$gpu: 8-bit I/Q on the device to spectra summed by $average, in 10^9 samples a second"
echo
echo '| FFT length | Ozma | unpack + cuFFT + sum | ratio |'
echo '| --- | --- | --- | --- |'
paste -d ' ' <(tail -n +2 "$folder/cufft") <(field samples_per_second) |
    awk '{ printf "| %d | %.0f | %.0f | %.2f |\n", $1, $3 / 1e9, $2 / 1e9, $3 / $2 }'
