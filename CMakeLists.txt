cmake_minimum_required(VERSION 3.19)
project(prec VERSION 0.2.0 LANGUAGES C
	DESCRIPTION "profiler that names the struct members a program waits on")

option(BUILD_TESTING "Build the tests, and treat warnings as errors" OFF)
include(CTest)
include(GNUInstallDirs)

if(NOT CMAKE_BUILD_TYPE)
	set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "Build type" FORCE)
endif()
set(SANITIZE "" CACHE STRING "Sanitizers to build with, as for -fsanitize=")

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

# A newer compiler's new warning should stop a developer, but not a user.
set(warnings -Wall -Wextra)
if(BUILD_TESTING)
	list(APPEND warnings -Werror)
endif()
add_compile_options(${warnings} -Wshadow -Wmissing-prototypes -Wstrict-prototypes)
# On arm64, char would be unsigned.
add_compile_options(-fsigned-char)
# Keeps the checkout's path out of the programs.
add_compile_options(-fmacro-prefix-map=${PROJECT_SOURCE_DIR}/=)
add_compile_definitions(_GNU_SOURCE PREC_VERSION="${PROJECT_VERSION}")
add_link_options(LINKER:--as-needed)
include_directories(${PROJECT_SOURCE_DIR})
if(SANITIZE)
	add_compile_options(-fsanitize=${SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
	add_link_options(-fsanitize=${SANITIZE})
endif()

# Where the system's libraries are too old, ./dev setup puts newer ones here.
set(backports ${PROJECT_SOURCE_DIR}/build/backports)
if(EXISTS ${backports})
	list(PREPEND CMAKE_PREFIX_PATH ${backports})
	include_directories(SYSTEM ${backports}/include)
endif()

find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(COMMON_LIBS REQUIRED IMPORTED_TARGET libdw libelf libxxhash zlib liblzma)
pkg_check_modules(FORMAT_LIBS REQUIRED IMPORTED_TARGET libzstd)
pkg_check_modules(REPORT_LIBS REQUIRED IMPORTED_TARGET json-c capstone ncursesw libprotobuf-c libmd)
pkg_check_modules(BPF_LIBS REQUIRED IMPORTED_TARGET libbpf)
find_program(CLANG clang REQUIRED)
find_program(PROTOC_C protoc-c REQUIRED)
find_path(DEBUGINFOD_HEADERS elfutils/debuginfod.h REQUIRED)
find_library(ZYDIS Zydis REQUIRED)
find_library(DEFLATE deflate REQUIRED)
find_library(IBERTY iberty REQUIRED)

set(generated ${PROJECT_BINARY_DIR}/generated)
file(MAKE_DIRECTORY ${generated})
add_custom_command(OUTPUT ${generated}/pprof.pb-c.c ${generated}/pprof.pb-c.h
	COMMAND ${PROTOC_C} -I${PROJECT_SOURCE_DIR}/report/export --c_out=${generated} pprof.proto
	DEPENDS report/export/pprof.proto)
add_library(pprof_messages STATIC ${generated}/pprof.pb-c.c)
target_include_directories(pprof_messages SYSTEM PUBLIC ${generated})
target_link_libraries(pprof_messages PUBLIC PkgConfig::REPORT_LIBS)

# Each top-level folder is one library, so that the tests can link all but main().
function(add_folder_library folder)
	file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.c)
	list(FILTER sources EXCLUDE REGEX "(/main|\\.bpf)\\.c$")
	add_library(${folder} STATIC ${sources})
	target_link_libraries(${folder} PUBLIC ${ARGN})
endfunction()

add_folder_library(common PkgConfig::COMMON_LIBS ${ZYDIS} Threads::Threads)
add_folder_library(format common PkgConfig::FORMAT_LIBS)
add_folder_library(record format PkgConfig::BPF_LIBS)
add_folder_library(report pprof_messages format PkgConfig::REPORT_LIBS PkgConfig::BPF_LIBS
	${DEFLATE} ${IBERTY} m)

# Their loops over whole columns are most of a large report's time, and gcc vectorises them at -O3.
set_source_files_properties(format/prec/column.c format/prec/column_decode.c
	format/prec/table_decode.c format/prec/sample_sums.c PROPERTIES
	COMPILE_OPTIONS $<$<NOT:$<CONFIG:Debug>>:-O3>)

# The page and the views include their scripts with the assembler's .incbin.
file(GLOB_RECURSE page_files CONFIGURE_DEPENDS report/*.html report/*.css report/*.js)
file(GLOB_RECURSE page_parts CONFIGURE_DEPENDS report/export/page/*.c report/views/*_view.c)
set_source_files_properties(${page_parts} PROPERTIES
	OBJECT_DEPENDS "${page_files}" COMPILE_OPTIONS "-Wa,-I${PROJECT_SOURCE_DIR}")

# gate.c includes the BPF programs in the same way. They need the target's kernel headers.
string(REGEX REPLACE "^aarch64$" arm64 bpf_arch ${CMAKE_SYSTEM_PROCESSOR})
string(REGEX REPLACE "^x86_64$" x86 bpf_arch ${bpf_arch})
get_directory_property(bpf_includes INCLUDE_DIRECTORIES)
list(APPEND bpf_includes ${CMAKE_C_IMPLICIT_INCLUDE_DIRECTORIES})
list(TRANSFORM bpf_includes PREPEND -idirafter)
set(bpf_flags --target=bpf -O2 -g ${warnings} -D__TARGET_ARCH_${bpf_arch}
	-I${PROJECT_SOURCE_DIR} ${bpf_includes})
string(JOIN "\n" bpf_flag_lines ${bpf_flags})
file(WRITE ${generated}/compile_flags.txt "${bpf_flag_lines}\n")
file(GLOB bpf_headers CONFIGURE_DEPENDS record/bpf/*.h record/filter/program.h)
foreach(name tree filter)
	add_custom_command(OUTPUT ${generated}/${name}.bpf.o
		COMMAND ${CLANG} ${bpf_flags} -fdebug-prefix-map=${PROJECT_SOURCE_DIR}=.
			-fdebug-compilation-dir=.
			-c ${PROJECT_SOURCE_DIR}/record/bpf/${name}.bpf.c -o ${generated}/${name}.bpf.o
		DEPENDS record/bpf/${name}.bpf.c ${bpf_headers})
	list(APPEND bpf_objects ${generated}/${name}.bpf.o)
endforeach()
set_source_files_properties(record/bpf/gate.c PROPERTIES
	OBJECT_DEPENDS "${bpf_objects}" COMPILE_OPTIONS "-Wa,-I${generated}")

add_executable(prec record/main.c)
target_link_libraries(prec record)
add_executable(prep report/main.c)
target_link_libraries(prep report)
install(TARGETS prec prep)

add_subdirectory(man)
add_subdirectory(.packaging packaging)
if(BUILD_TESTING)
	add_subdirectory(tests)
endif()

set(CPACK_GENERATOR DEB)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The prec and prep authors" CACHE STRING "The package's maintainer")
set(CPACK_PACKAGE_DESCRIPTION "\
prec records samples of running programs, and prep reports them by CPU,
process, function and struct member. They need no hardware counters, so they
work in virtual machines and on CI runners.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# prep --debuginfod loads it with dlopen(), which dpkg-shlibdeps doesn't see.
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS libdebuginfod1)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "bash-completion, libc6-dbg")
# With a component named, CPack leaves install_manifest.txt alone, which root may own by now.
set(CPACK_INSTALL_CMAKE_PROJECTS ${PROJECT_BINARY_DIR} ${PROJECT_NAME} Unspecified /)
set(CPACK_PRE_BUILD_SCRIPTS ${PROJECT_SOURCE_DIR}/man/debian_layout.cmake)
include(CPack)
