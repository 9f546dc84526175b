# CPack runs this on the staged files, to put the documents and completions as Debian has them.
set(share ${CPACK_TEMPORARY_DIRECTORY}/usr/share)

file(GLOB pages ${share}/man/*/*)
execute_process(COMMAND gzip -9 --no-name ${pages} COMMAND_ERROR_IS_FATAL ANY)

file(RENAME ${share}/zsh/site-functions ${share}/zsh/vendor-completions)

file(READ ${CMAKE_CURRENT_LIST_DIR}/../LICENSE licence)
file(WRITE ${share}/doc/prec/copyright "${licence}
prep is linked statically with the demanglers of libiberty, which are
Copyright (C) Free Software Foundation, Inc., under the GNU Lesser General
Public License, version 2.1 or later: see /usr/share/common-licenses/LGPL-2.1.
Their source is in Debian's source package libiberty.
")

# The package's modes must not depend on the umask of whoever builds it.
execute_process(COMMAND chmod -R u=rwX,go=rX ${CPACK_TEMPORARY_DIRECTORY}
	COMMAND_ERROR_IS_FATAL ANY)
