/* file_privacy: the care that a file needs if it tells of kernel addresses, or is written by root.
 */
#pragma once

#include "common/base/error.h"

/* Mode 0600. Under sudo the caller gets the file, who could otherwise not read it. */
void file_make_private(int fd);
/* Whoever can plant a symbolic link in the folder could otherwise have root replace any file. */
struct error *file_refuse_foreign_link(const char *path);
void file_give_to_sudo_caller(int fd);
