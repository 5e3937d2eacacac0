#include <dirent.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/atomic_file.h"
#include "simulate/helpers.h"

/* Each test is a process of its own, so it may move. */
static void enter_empty_folder(void)
{
    char *folder = strdup(test_temp_path("folder-XXXXXX"));
    ck_assert(mkdtemp(folder) && chdir(folder) == 0);
    free(folder);
}

static int count_entries(void)
{
    int count = 0;
    DIR *folder = opendir(".");
    while (readdir(folder))
        count++;
    closedir(folder);
    return count - 2;
}

static oz_atomic_file *begin(const char *path, const char *text)
{
    oz_atomic_file *file;
    ck_assert_int_eq(oz_atomic_file_open(path, &file, NULL), OZMA_OK);
    fputs(text, oz_atomic_file_stream(file));
    ck_assert_int_eq(oz_atomic_file_flush(file, NULL), OZMA_OK);
    return file;
}

static void save(const char *path, const char *text)
{
    ck_assert_int_eq(oz_atomic_file_commit(begin(path, text), NULL), OZMA_OK);
}

static void assert_content(const char *path, const char *text)
{
    size_t bytes;
    char *content = (char *)read_whole_file(path, &bytes);
    ck_assert_str_eq(content, text);
    free(content);
}

static mode_t mode_of(const char *path)
{
    struct stat status;
    ck_assert_int_eq(lstat(path, &status), 0);
    return status.st_mode;
}

START_TEST(content_appears_only_on_commit)
{
    save("a", "old");
    oz_atomic_file_discard(begin("a", "dropped"));
    oz_atomic_file *file = begin("a", "new");
    assert_content("a", "old");
    ck_assert_int_eq(oz_atomic_file_commit(file, NULL), OZMA_OK);
    assert_content("a", "new");
    ck_assert_int_eq(count_entries(), 1);
}

START_TEST(a_killed_writer_leaves_nothing)
{
    int probe = open(".", O_TMPFILE | O_WRONLY, 0600);
    if (probe < 0) {
        puts("SKIPPED: this file system has no nameless files");
        return;
    }
    close(probe);
    if (fork() == 0) {
        begin("a", "half");
        raise(SIGKILL);
    }
    int status;
    ck_assert(wait(&status) > 0 && WIFSIGNALED(status));
    ck_assert_int_eq(count_entries(), 0);
}

START_TEST(permissions_follow_the_umask_or_the_old_file)
{
    umask(027);
    save("a", "new");
    ck_assert_uint_eq(mode_of("a") & 0777, 0640);
    ck_assert_int_eq(chmod("a", 0604), 0);
    save("a", "newer");
    ck_assert_uint_eq(mode_of("a") & 0777, 0604);
}

START_TEST(links_are_followed)
{
    ck_assert(mkdir("sub", 0700) == 0 && symlink("target", "sub/link") == 0 &&
              symlink("sub/link", "link") == 0);
    save("link", "first");
    save("link", "second");
    assert_content("sub/target", "second");
    ck_assert(S_ISLNK(mode_of("link")) && S_ISLNK(mode_of("sub/link")));
}

START_TEST(a_fifo_and_a_descriptor_are_written_directly)
{
    ck_assert_int_eq(mkfifo("fifo", 0600), 0);
    int reader = open("fifo", O_RDONLY | O_NONBLOCK);
    save("fifo", "piped");
    char text[32] = "";
    ck_assert_int_eq(read(reader, text, sizeof text), 5);
    ck_assert(S_ISFIFO(mode_of("fifo")));

    save("log", "one ");
    ck_assert_int_eq(dup2(open("log", O_WRONLY | O_APPEND), STDOUT_FILENO), STDOUT_FILENO);
    save("/dev/stdout", "two ");
    save("/dev/fd/1", "three ");
    save("-", "four");
    assert_content("log", "one two three four");
}

START_TEST(a_failed_write_keeps_the_old_file)
{
    enum {
        LIMIT = 1 << 16
    };
    save("a", "old");
    signal(SIGXFSZ, SIG_IGN);
    ck_assert_int_eq(setrlimit(RLIMIT_FSIZE, &(struct rlimit){LIMIT, LIMIT}), 0);
    oz_atomic_file *file = begin("a", "");
    static const char zeros[2 * LIMIT];
    fwrite(zeros, 1, sizeof zeros, oz_atomic_file_stream(file));
    ck_assert_int_eq(oz_atomic_file_commit(file, NULL), OZMA_ERROR_OUTPUT);
    assert_content("a", "old");
    ck_assert_int_eq(count_entries(), 1);
}

START_TEST(a_bad_path_fails_at_once)
{
    static const char *const paths[] = {"missing/a", "missing/", ".", "", "loop", "/dev/fd/999"};
    ck_assert_int_eq(symlink("loop", "loop"), 0);
    oz_atomic_file *file;
    ozma_error error;
    ck_assert_int_eq(oz_atomic_file_open(paths[_i], &file, &error), OZMA_ERROR_OUTPUT);
    ck_assert_ptr_null(file);
    ck_assert_ptr_nonnull(strstr(error.message, paths[_i]));
}

Suite *atomic_file_suite(void)
{
    Suite *suite = suite_create("atomic_file");
    TCase *tcase = test_case(suite, "atomic_file");
    tcase_add_checked_fixture(tcase, enter_empty_folder, NULL);
    tcase_add_test(tcase, content_appears_only_on_commit);
    tcase_add_test(tcase, a_killed_writer_leaves_nothing);
    tcase_add_test(tcase, permissions_follow_the_umask_or_the_old_file);
    tcase_add_test(tcase, links_are_followed);
    tcase_add_test(tcase, a_fifo_and_a_descriptor_are_written_directly);
    tcase_add_test(tcase, a_failed_write_keeps_the_old_file);
    tcase_add_loop_test(tcase, a_bad_path_fails_at_once, 0, 6);
    return suite;
}
