find_program(SCDOC scdoc REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.scd)
foreach(source ${sources})
	get_filename_component(page ${source} NAME_WLE)
	string(REGEX MATCH "[0-9]$" section ${page})
	add_custom_command(OUTPUT ${page} COMMAND ${SCDOC} < ${source} > ${page} DEPENDS ${source})
	install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${page}
		DESTINATION ${CMAKE_INSTALL_MANDIR}/man${section})
	list(APPEND pages ${page})
endforeach()
add_custom_target(manual ALL DEPENDS ${pages})

# Both shells' files find `candidates` by a path relative to their own.
set(data ${CMAKE_INSTALL_DATADIR})
install(PROGRAMS completion/candidates DESTINATION ${data}/prec)
foreach(tool prec prep)
	install(FILES completion/prec.bash DESTINATION ${data}/bash-completion/completions
		RENAME ${tool})
endforeach()
install(FILES completion/prec.zsh DESTINATION ${data}/zsh/site-functions RENAME _prec)
