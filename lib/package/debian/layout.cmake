# Run by CPack on the staged files: Debian compresses pages, and its zsh looks in another folder.
if(NOT CPACK_GENERATOR STREQUAL "DEB")
  return()
endif()

set(share ${CPACK_TEMPORARY_DIRECTORY}/usr/share)
if(EXISTS ${share}/zsh/site-functions)
  file(RENAME ${share}/zsh/site-functions ${share}/zsh/vendor-completions)
endif()
file(RENAME ${share}/doc/tracekit/CHANGELOG.md ${share}/doc/tracekit/NEWS)
execute_process(COMMAND gzip -9 --no-name --recursive ${share}/man ${share}/doc
  COMMAND_ERROR_IS_FATAL ANY)
