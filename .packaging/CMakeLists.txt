# The target `tarball`: the same objects, linked statically. It needs Debian or Ubuntu.

set(own_libraries ${ZYDIS})
if(NOT ZYDIS MATCHES "\\.a$")
	set(prefix ${CMAKE_CURRENT_BINARY_DIR}/libraries)
	set(own_libraries ${prefix}/lib/libZydis.a ${prefix}/lib/libeu.a)
	add_custom_command(OUTPUT ${own_libraries}
		COMMAND ${CMAKE_COMMAND} -E env CC=${CMAKE_C_COMPILER} SYSROOT=${CMAKE_SYSROOT}
			${CMAKE_CURRENT_SOURCE_DIR}/libraries ${prefix}
		DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/libraries ${ZYDIS} VERBATIM)
endif()
add_custom_target(own_libraries DEPENDS ${own_libraries})

function(add_static_program name folder)
	add_executable(${name}_static EXCLUDE_FROM_ALL ${PROJECT_SOURCE_DIR}/${folder}/main.c)
	set_target_properties(${name}_static PROPERTIES OUTPUT_NAME ${name}
		RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/bin)
	add_dependencies(${name}_static own_libraries ${folder})
	# By their files, as the targets would bring the shared libraries with them.
	target_link_libraries(${name}_static -Wl,--start-group $<TARGET_FILE:${folder}>
		$<TARGET_FILE:format> $<TARGET_FILE:common> ${ARGN} ${own_libraries}
		${COMMON_LIBS_STATIC_LDFLAGS} ${FORMAT_LIBS_STATIC_LDFLAGS} ${BPF_LIBS_STATIC_LDFLAGS}
		-lc -Wl,--end-group)
	# glibc warns of each function that would load a shared library; see static_libc.c.
	target_link_options(${name}_static PRIVATE -static-pie -pthread LINKER:--fatal-warnings
		LINKER:--wrap=getpwnam,--wrap=dlopen,--wrap=dlerror
		LINKER:--wrap=malloc,--wrap=calloc,--wrap=realloc
		LINKER:-Map=${CMAKE_CURRENT_BINARY_DIR}/${name}.map)
endfunction()

add_static_program(prec record)
add_static_program(prep report $<TARGET_FILE:pprof_messages> ${REPORT_LIBS_STATIC_LDFLAGS}
	-ldeflate ${IBERTY} -lm)

add_custom_target(tarball
	COMMAND ${CMAKE_COMMAND} -E env STRIP=${CMAKE_STRIP} SYSROOT=${CMAKE_SYSROOT}
		${CMAKE_CURRENT_SOURCE_DIR}/tarball ${PROJECT_BINARY_DIR}
		prec-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR}
	DEPENDS prec_static prep_static prec prep manual VERBATIM)
