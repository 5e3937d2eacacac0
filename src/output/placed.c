#include "output/placed.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "core/error.h"

static bool is_live(const oz_placed_file *file)
{
    return file->descriptor >= 0 && file->failure == 0;
}

void oz_placed_write(oz_placed_file *file, uint64_t offset, const void *data, size_t bytes)
{
    for (size_t done = 0; done < bytes && is_live(file);) {
        ssize_t written = pwrite(file->descriptor, (const char *)data + done, bytes - done,
                                 (off_t)(offset + done));
        if (written > 0)
            done += (size_t)written;
        else if (written == 0 || errno != EINTR)
            file->failure = written == 0 ? ENOSPC : errno;
    }
}

void oz_placed_resize(oz_placed_file *file, uint64_t bytes)
{
    if (is_live(file) && ftruncate(file->descriptor, (off_t)bytes) != 0)
        file->failure = errno;
}

ozma_status oz_placed_status(const oz_placed_file *file, ozma_error *error)
{
    if (file->failure == 0)
        return OZMA_OK;
    return oz_fail(error, OZMA_ERROR_OUTPUT, "%s: cannot write: %s", file->path,
                   strerror(file->failure));
}
