#include <glob.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "compute/opencl/cache.h"
#include "compute/opencl_support.h"

static char entry[PATH_MAX];

/* Counts the entries of a temporary folder, and leaves the path of the first in `entry`. */
static size_t find_entries(const char *folder)
{
    snprintf(entry, sizeof entry, "%s/*", test_temp_path(folder));
    glob_t found;
    size_t count = glob(entry, 0, NULL, &found) == 0 ? found.gl_pathc : 0;
    if (count > 0)
        snprintf(entry, sizeof entry, "%s", found.gl_pathv[0]);
    globfree(&found);
    return count;
}

static void run_program(const char *max_group)
{
    oz_cl *cl = open_opencl((ozma_device_options){0});
    ck_assert_msg(add_on_device(cl, max_group, 32) == OZMA_OK, "%s", cl->base.error.message);
    close_opencl(cl);
}

/* A program that is compiled replaces its entry, so the entry's second name is left alone. */
static bool run_uses_entry(void)
{
    const char *second_name = test_temp_path("second-name");
    ck_assert_int_eq(link(entry, second_name), 0);
    run_program("64");
    struct stat status;
    ck_assert_int_eq(stat(second_name, &status), 0);
    unlink(second_name);
    return status.st_nlink == 2;
}

static size_t read_entry(char *to, size_t capacity)
{
    FILE *file = fopen(entry, "rb");
    ck_assert_ptr_nonnull(file);
    size_t bytes = fread(to, 1, capacity, file);
    ck_assert_uint_lt(bytes, capacity);
    fclose(file);
    return bytes;
}

static void write_entry(const char *from, size_t bytes)
{
    FILE *file = fopen(entry, "wb");
    ck_assert_ptr_nonnull(file);
    ck_assert_uint_eq(fwrite(from, 1, bytes, file), bytes);
    fclose(file);
}

START_TEST(a_program_is_compiled_once_for_each_set_of_options)
{
    setenv("OZMA_CACHE_DIR", test_temp_path("new/folder"), 1);
    run_program("64");
    ck_assert_uint_eq(find_entries("new/folder"), 1);
    ck_assert(run_uses_entry());
    run_program("512");
    ck_assert_uint_eq(find_entries("new/folder"), 2);
}
END_TEST

START_TEST(a_damaged_entry_is_replaced)
{
    setenv("OZMA_CACHE_DIR", test_temp_path("damaged"), 1);
    run_program("64");
    ck_assert_uint_eq(find_entries("damaged"), 1);
    struct stat status;
    ck_assert_int_eq(stat(entry, &status), 0);
    ck_assert_int_eq(truncate(entry, status.st_size - 1), 0);
    ck_assert(!run_uses_entry());
    ck_assert(run_uses_entry());
}
END_TEST

START_TEST(damage_anywhere_is_noticed)
{
    setenv("OZMA_CACHE_DIR", test_temp_path("bytes"), 1);
    ck_assert(oz_cl_cache_prepare());
    oz_cl_cache_store("key", (const unsigned char *)"binary", 6);
    ck_assert_uint_eq(find_entries("bytes"), 1);
    char content[256];
    size_t length = read_entry(content, sizeof content);
    size_t bytes = 0;
    for (size_t i = 0; i < length; i++) {
        write_entry(content, i);
        ck_assert_ptr_null(oz_cl_cache_load("key", &bytes));
        content[i] ^= 2;
        write_entry(content, length);
        ck_assert_ptr_null(oz_cl_cache_load("key", &bytes));
        content[i] ^= 2;
    }
    write_entry(content, length);
    unsigned char *binary = oz_cl_cache_load("key", &bytes);
    ck_assert_uint_eq(bytes, 6);
    ck_assert_mem_eq(binary, "binary", 6);
    free(binary);
}
END_TEST

START_TEST(an_unwritable_cache_is_no_error)
{
    /* Permissions would not stop root. A file in the folder's place does. */
    snprintf(entry, sizeof entry, "%s", test_temp_path("file"));
    write_entry("x", 1);
    setenv("OZMA_CACHE_DIR", test_temp_path("file/cache"), 1);
    ck_assert(!oz_cl_cache_prepare());
    run_program("64");
}
END_TEST

START_TEST(the_folder_follows_the_environment)
{
    const char *places[][3] = {{"OZMA_CACHE_DIR", "own", "own"},
                               {"XDG_CACHE_HOME", "xdg", "xdg/ozma"},
                               {"HOME", "home", "home/.cache/ozma"}};
    for (size_t i = 0; i < OZ_COUNT(places); i++)
        setenv(places[i][0], test_temp_path(places[i][1]), 1);
    setenv("OZMA_CACHE_DIR", "off", 1);
    ck_assert(!oz_cl_cache_prepare());
    setenv("OZMA_CACHE_DIR", test_temp_path("own"), 1);
    for (size_t i = 0; i < OZ_COUNT(places); i++) {
        ck_assert(oz_cl_cache_prepare());
        oz_cl_cache_store("key", (const unsigned char *)"binary", 6);
        ck_assert_uint_eq(find_entries(places[i][2]), 1);
        setenv(places[i][0], "", 1);
    }
    ck_assert(!oz_cl_cache_prepare());
}
END_TEST

void add_cache_tests(Suite *suite)
{
    TCase *tcase = test_case(suite, "cache");
    tcase_add_test(tcase, a_program_is_compiled_once_for_each_set_of_options);
    tcase_add_test(tcase, a_damaged_entry_is_replaced);
    tcase_add_test(tcase, damage_anywhere_is_noticed);
    tcase_add_test(tcase, an_unwritable_cache_is_no_error);
    tcase_add_test(tcase, the_folder_follows_the_environment);
}
