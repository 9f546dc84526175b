/* bundle: the files that are installed with this program, wherever the whole was unpacked. */
#pragma once

/* The path of `name` in the folder that holds this program, or NULL if nothing is there. */
char *bundle_find(const char *name);

/*
 * The tarball has data in share/prec that libraries would look for in the system. This points
 * `variable` at one such folder, if it exists, but only until bundle_leave(), so that no child
 * inherits it. Returns the environment as it was.
 */
char **bundle_enter(const char *variable, const char *folder);
void bundle_leave(char **outer);
