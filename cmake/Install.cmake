# What an install holds beside the program and its modules. The wheel leaves out the docs.

add_custom_command(OUTPUT memroof.1 COMMAND memroof manual > memroof.1 DEPENDS memroof)
add_custom_target(manual ALL DEPENDS memroof.1)
install(FILES ${PROJECT_BINARY_DIR}/memroof.1 DESTINATION share/man/man1)

install(FILES data/help/completion.bash DESTINATION share/bash-completion/completions RENAME memroof)
install(FILES data/help/completion.zsh DESTINATION share/zsh/site-functions RENAME _memroof)
install(FILES data/help/completion.fish DESTINATION share/fish/vendor_completions.d RENAME memroof.fish)

install(FILES README.md CHANGELOG.md LICENSE DESTINATION share/doc/memroof COMPONENT docs)
install(DIRECTORY docs DESTINATION share/doc/memroof COMPONENT docs)
foreach(folder IN ITEMS examples schema)
  install(DIRECTORY ${folder} DESTINATION share/memroof
          PATTERN CMakeLists.txt EXCLUDE PATTERN __pycache__ EXCLUDE)
  # The docs link to these folders as they lie in the repository.
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/doc-links)
  file(CREATE_LINK ../../memroof/${folder} ${PROJECT_BINARY_DIR}/doc-links/${folder} SYMBOLIC)
  install(FILES ${PROJECT_BINARY_DIR}/doc-links/${folder} DESTINATION share/doc/memroof COMPONENT docs)
endforeach()
