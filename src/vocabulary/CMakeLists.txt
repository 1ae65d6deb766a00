# The register's ids become a header, so that a misspelt one does not compile. It is rewritten only
# when the list changes.
set(register ${PROJECT_SOURCE_DIR}/data/diagnostics.toml)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${register})
file(READ ${register} text)
string(REGEX MATCHALL "group\\.[a-z0-9-]+" ids "${text}")
list(TRANSFORM ids REPLACE "group\\.(.*)" "\"\\1\",\n")
list(JOIN ids "" ids)
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/generated/vocabulary/diagnostic_ids.inc CONTENT "${ids}")

set(collectives ${PROJECT_SOURCE_DIR}/data/collectives.txt)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${collectives})
file(STRINGS ${collectives} words REGEX "^[a-z]")
list(JOIN words "\",\n\"" words)
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/generated/vocabulary/collectives.inc CONTENT "\"${words}\"\n")
