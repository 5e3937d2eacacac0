/* A row's coarse channels: the kernels' side of oz_sections in src/compute/level.h. */

typedef struct {
    uint bins, first_bins, section_bins;
} sections;

typedef struct {
    uint first, bins;
} section;

section section_at(sections band, uint index)
{
    const uint end = band.first_bins + index * band.section_bins;
    const uint first = index ? end - band.section_bins : 0;
    return (section){first, min(end, band.bins) - first};
}
