pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)
find_program(PYTHON python3 HINTS /usr/bin REQUIRED)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.c)
add_library(test_support STATIC ${support_sources})
target_link_libraries(test_support PUBLIC record report PkgConfig::CMOCKA)
target_compile_definitions(test_support INTERFACE GOLDEN_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}/golden")

file(GLOB unit_tests CONFIGURE_DEPENDS unit/test_*.c)
foreach(source ${unit_tests})
	get_filename_component(name ${source} NAME_WE)
	add_executable(${name} ${source})
	target_link_libraries(${name} test_support)
	set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
	add_test(NAME unit/${name} COMMAND ${name})
endforeach()

# These test packaging, shells, the page's scripts, the timer's statistics and the tests themselves.
# Other tests take the tools down the same paths, so sanitizers would find nothing more.
set(not_for_sanitizers
	test_action test_completion test_install test_known_answers test_page_comparison
	test_page_firefox test_page_flame test_page_table test_skips test_speedscope test_tarball)
# These start first, so that none is left to run alone at the end.
set(long_tests test_advice
	test_changing_binaries test_contention test_data_types test_exact_members
	test_filters test_known_answers test_off_cpu test_safe_advice)

file(GLOB end_to_end_tests CONFIGURE_DEPENDS e2e/test_*.py)
foreach(source ${end_to_end_tests})
	get_filename_component(name ${source} NAME_WE)
	if(SANITIZE AND name IN_LIST not_for_sanitizers)
		continue()
	endif()
	set(cost 1)
	if(name IN_LIST long_tests)
		set(cost 2)
	endif()
	add_test(NAME e2e/${name} COMMAND ${PYTHON} -B -m unittest -v ${name}
		WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/e2e)
	set_tests_properties(e2e/${name} PROPERTIES TIMEOUT 900 COST ${cost}
		ENVIRONMENT "PREC_BUILD=${PROJECT_BINARY_DIR};PREC_SANITIZE=${SANITIZE}")
endforeach()

find_program(DPKG_SOURCE dpkg-source)
if(DPKG_SOURCE AND NOT SANITIZE)
	add_test(NAME build/tarball
		COMMAND ${CMAKE_COMMAND} --build ${PROJECT_BINARY_DIR} --target tarball)
	set_tests_properties(build/tarball PROPERTIES FIXTURES_SETUP tarball COST 3)
	set_tests_properties(e2e/test_action e2e/test_tarball PROPERTIES FIXTURES_REQUIRED tarball)
endif()

file(GLOB bench_programs CONFIGURE_DEPENDS bench/*.c)
foreach(source ${bench_programs})
	get_filename_component(name ${source} NAME_WE)
	add_executable(${name} ${source})
	target_link_libraries(${name} record report)
	set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
endforeach()

# Without libFuzzer, a fuzz target only replays the files that it is given.
file(GLOB fuzz_targets CONFIGURE_DEPENDS fuzz/fuzz_*.c)
add_library(fuzz_replay OBJECT fuzz/replay.c)
foreach(source ${fuzz_targets})
	get_filename_component(name ${source} NAME_WE)
	add_executable(${name} ${source})
	target_link_libraries(${name} test_support)
	if(SANITIZE MATCHES fuzzer)
		target_link_options(${name} PRIVATE -fsanitize=fuzzer)
	else()
		target_link_libraries(${name} fuzz_replay)
	endif()
	set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
endforeach()
target_sources(fuzz_prec_data PRIVATE fuzz/table_mutator.c)
