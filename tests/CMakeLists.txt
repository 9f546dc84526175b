pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)
find_program(PYTHON python3 HINTS /usr/bin REQUIRED)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.c)
add_library(test_support STATIC ${support_sources})
target_link_libraries(test_support PUBLIC record report PkgConfig::CMOCKA)

file(GLOB unit_tests CONFIGURE_DEPENDS unit/test_*.c)
foreach(source ${unit_tests})
	get_filename_component(name ${source} NAME_WE)
	add_executable(${name} ${source})
	target_link_libraries(${name} test_support)
	set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
	add_test(NAME unit/${name} COMMAND ${name})
endforeach()

file(GLOB end_to_end_tests CONFIGURE_DEPENDS e2e/test_*.py)
foreach(source ${end_to_end_tests})
	get_filename_component(name ${source} NAME_WE)
	add_test(NAME e2e/${name} COMMAND ${PYTHON} -B -m unittest -v ${name}
		WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/e2e)
	set_tests_properties(e2e/${name} PROPERTIES TIMEOUT 900
		ENVIRONMENT "PREC_BUILD=${PROJECT_BINARY_DIR};PREC_SANITIZE=${SANITIZE}")
endforeach()

file(GLOB bench_programs CONFIGURE_DEPENDS bench/*.c)
foreach(source ${bench_programs})
	get_filename_component(name ${source} NAME_WE)
	add_executable(${name} ${source})
	target_link_libraries(${name} record report)
	set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
endforeach()
