#include <stdlib.h>
#include <string.h>

#include "core/bit_planes.h"
#include "core/numbers.h"
#include "core/suites.h"

static const struct {
    size_t count, size;
} shapes[] = {{8, 4},   {256, 4}, {264, 4}, {2048, 4}, {1000, 4},
              {520, 1}, {264, 2}, {512, 8}, {16, 3}};

START_TEST(planes_follow_the_definition)
{
    size_t count = shapes[_i].count;
    size_t size = shapes[_i].size;
    uint8_t *elements = calloc(count, size);
    uint8_t *planes = calloc(count, size);
    uint8_t *found = malloc(count * size);
    uint64_t seed = 5;
    for (size_t i = 0; i < count * size; i++) {
        elements[i] = (uint8_t)test_random(&seed);
        for (size_t bit = 0; bit < 8; bit++) {
            size_t place = (i % size * 8 + bit) * count + i / size;
            planes[place / 8] |= (elements[i] >> bit & 1) << place % 8;
        }
    }
    oz_split_bit_planes(elements, count, size, found);
    ck_assert_int_eq(memcmp(found, planes, count * size), 0);
    oz_join_bit_planes(planes, count, size, found);
    ck_assert_int_eq(memcmp(found, elements, count * size), 0);
    free(elements);
    free(planes);
    free(found);
}
END_TEST

Suite *bit_planes_suite(void)
{
    Suite *suite = suite_create("bit planes");
    tcase_add_loop_test(test_case(suite, "bit planes"), planes_follow_the_definition, 0,
                        OZ_COUNT(shapes));
    return suite;
}
