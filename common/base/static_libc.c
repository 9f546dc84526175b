/*
 * static_libc: stands in for the functions with which a static glibc would load the machine's
 * shared libraries, which crashes unless those are of its own version. Only the tarball's programs
 * link this, by ld's --wrap.
 */
#include <errno.h>
#include <pwd.h>
#include <string.h>

#include "common/base/cleanup.h"
#include "common/base/error.h"

struct passwd *static_getpwnam(const char *name) __asm__("__wrap_getpwnam");
void *static_dlopen(const char *name, int flags) __asm__("__wrap_dlopen");
const char *static_dlerror(void) __asm__("__wrap_dlerror");

struct passwd *static_getpwnam(const char *name)
{
	AUTO(close_file) FILE *users = fopen("/etc/passwd", "re");

	for (struct passwd *user; users && (user = fgetpwent(users));)
		if (!strcmp(user->pw_name, name))
			return user;
	tell_user(program_invocation_short_name,
		  "this static build knows only the users in /etc/passwd; give others by number");
	return NULL;
}

void *static_dlopen(const char *name, int flags)
{
	(void)name;
	(void)flags;
	return NULL;
}

const char *static_dlerror(void)
{
	return "this static build can't load it\nuse the .deb, or a build from source";
}
