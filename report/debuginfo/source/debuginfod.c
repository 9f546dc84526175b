#include "report/debuginfo/source/debuginfod.h"

#include <dlfcn.h>
#include <elfutils/debuginfod.h>
#include <errno.h>
#include <ftw.h>
#include <pthread.h>

#include "common/base/clock.h"
#include "common/base/numbers.h"
#include "common/base/text.h"

/* The library's own settings, which the user may override. */
#define SECONDS_WITHOUT_DATA "10"
#define SECONDS_FOR_A_FILE "300"

/* The library is loaded only on demand: it brings some thirty others, and a slow start, with it. */
struct debuginfod {
	__typeof__(debuginfod_begin) *begin;
	__typeof__(debuginfod_end) *end;
	__typeof__(debuginfod_find_debuginfo) *find[2];
	__typeof__(debuginfod_set_progressfn) *set_progress;
	__typeof__(debuginfod_set_user_data) *set_data;
	char *temporary_cache;

	pthread_mutex_t lock;
	debuginfod_client *client;
	bool gave_up;
	const char *fetching;
	uint64_t last_shown;
};

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
	(void)status;
	(void)kind;
	(void)place;
	return remove(path);
}

void debuginfod_remove_downloads(const struct debuginfod *servers)
{
	if (servers && servers->temporary_cache)
		nftw(servers->temporary_cache, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

void debuginfod_destroy(struct debuginfod *servers)
{
	if (!servers)
		return;
	if (servers->client)
		servers->end(servers->client);
	debuginfod_remove_downloads(servers);
	free(servers->temporary_cache);
	free(servers);
}

static int show_progress(debuginfod_client *client, long done, long total)
{
	__typeof__(debuginfod_get_user_data) *get_data =
		dlsym(RTLD_DEFAULT, "debuginfod_get_user_data");
	struct debuginfod *servers = get_data(client);

	if (now_ns() - servers->last_shown < NS_PER_SECOND)
		return 0;
	AUTO_FREE char *part = format_byte_size(total > 0 ? done : 0);
	AUTO_FREE char *whole = format_byte_size(MAX(total, 0));
	AUTO_FREE char *line = total > 0
				       ? must_format("%s: %s of %s", servers->fetching, part, whole)
				       : must_format("%s: waiting", servers->fetching);

	servers->last_shown = now_ns();
	tell_user("prep", line);
	return 0;
}

static struct error *load_library(struct debuginfod *servers)
{
	void *library = dlopen("libdebuginfod.so.1", RTLD_NOW | RTLD_GLOBAL);

	if (!library)
		return error_new("--debuginfod needs the package libdebuginfod1: %s", dlerror());
	servers->begin = dlsym(library, "debuginfod_begin");
	servers->end = dlsym(library, "debuginfod_end");
	servers->find[WANT_BINARY] = dlsym(library, "debuginfod_find_executable");
	servers->find[WANT_DEBUG_FILE] = dlsym(library, "debuginfod_find_debuginfo");
	servers->set_progress = dlsym(library, "debuginfod_set_progressfn");
	servers->set_data = dlsym(library, "debuginfod_set_user_data");
	return NULL;
}

struct error *debuginfod_create(struct debuginfod **ret)
{
	if (!*(getenv("DEBUGINFOD_URLS") ?: ""))
		return error_new(
			"--debuginfod has no servers to ask\nlist them in DEBUGINFOD_URLS");
	struct debuginfod *servers = *ret = NEW(struct debuginfod);

	pthread_mutex_init(&servers->lock, NULL);
	TRY(load_library(servers));
	if (!getenv("DEBUGINFOD_CACHE_PATH")) {
		AUTO_FREE char *folder = must_format("%s/prep-XXXXXX", getenv("TMPDIR") ?: "/tmp");

		if (!mkdtemp(folder))
			return error_from_errno(errno, "cannot create %s", folder);
		setenv("DEBUGINFOD_CACHE_PATH", folder, true);
		servers->temporary_cache = TAKE(folder);
	}
	setenv("DEBUGINFOD_TIMEOUT", SECONDS_WITHOUT_DATA, false);
	setenv("DEBUGINFOD_MAXTIME", SECONDS_FOR_A_FILE, false);
	setenv("DEBUGINFOD_RETRY_LIMIT", "0", false);
	if (!(servers->client = servers->begin()))
		return error_new("cannot start libdebuginfod");
	servers->set_data(servers->client, servers);
	servers->set_progress(servers->client, show_progress);
	return NULL;
}

static int fetch(struct debuginfod *servers, enum wanted_file wanted, const char *build_id,
		 const char *name)
{
	AUTO_FREE char *what =
		must_format("asking debuginfod for %s%s",
			    wanted == WANT_DEBUG_FILE ? "the debug info of " : "", name);

	tell_user("prep", what);
	servers->fetching = name;
	servers->last_shown = now_ns();
	int fd = servers->find[wanted](servers->client, (const unsigned char *)build_id, 0, NULL);

	/* A server that is down would cost as much again for every binary. */
	if (fd < 0 && fd != -ENOENT) {
		AUTO_FREE char *why =
			must_format("debuginfod failed, and is not asked again: %s", strerror(-fd));

		servers->gave_up = true;
		tell_user("prep", why);
	}
	return fd;
}

struct elf_file *debuginfod_fetch(struct debuginfod *servers, enum wanted_file wanted,
				  const char *build_id, const char *name)
{
	if (!servers || !identity_is_build_id(build_id))
		return NULL;
	pthread_mutex_lock(&servers->lock);
	int fd = servers->gave_up ? -1 : fetch(servers, wanted, build_id, name);
	AUTO(elf_file_destroy_at) struct elf_file *file = elf_file_from_fd(fd, name, ELF_MAPPED);

	pthread_mutex_unlock(&servers->lock);
	if (file && elf_file_has_identity(file, build_id))
		return TAKE(file);
	if (fd >= 0) {
		AUTO_FREE char *why =
			must_format("what debuginfod sent is not the recorded build of %s", name);

		tell_user("prep", why);
	}
	return NULL;
}
