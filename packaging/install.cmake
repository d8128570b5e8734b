# What `make install` and `make package` hold. No installed file names its prefix, so the tree can be moved.
include(CMakePackageConfigHelpers)

install(TARGETS vitro DESTINATION bin)
install(TARGETS library EXPORT vitro DESTINATION lib)
install(FILES include/vitro.h DESTINATION include)

install(EXPORT vitro NAMESPACE vitro:: FILE vitro-config.cmake DESTINATION lib/cmake/vitro)
write_basic_package_version_file(vitro-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${CMAKE_BINARY_DIR}/vitro-config-version.cmake DESTINATION lib/cmake/vitro)
configure_file(packaging/vitro.pc.in vitro.pc @ONLY)
install(FILES ${CMAKE_BINARY_DIR}/vitro.pc DESTINATION lib/pkgconfig)

add_custom_command(OUTPUT man/vitro.1 COMMAND ${CMAKE_SOURCE_DIR}/scripts/write-man-pages $<TARGET_FILE:vitro> man
                   DEPENDS vitro scripts/write-man-pages packaging/vitro.h2m VERBATIM)
add_custom_target(man_pages DEPENDS man/vitro.1)
install(DIRECTORY ${CMAKE_BINARY_DIR}/man/ DESTINATION share/man/man1)
install(FILES packaging/vitro.bash DESTINATION share/bash-completion/completions RENAME vitro)
install(FILES packaging/vitro.zsh DESTINATION share/zsh/site-functions RENAME _vitro)
# Under /usr, Debian's zsh looks only here.
install(FILES packaging/vitro.zsh DESTINATION share/zsh/vendor-completions RENAME _vitro)

install(FILES README.md DESTINATION share/doc/vitro)
install(FILES LICENSE DESTINATION share/doc/vitro RENAME copyright)
install(DIRECTORY docs examples DESTINATION share/doc/vitro)

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_DIRECTORY ${CMAKE_BINARY_DIR}/packages)
set(CPACK_PACKAGE_FILE_NAME vitro-${PROJECT_VERSION}-linux-x86_64)
set(CPACK_PACKAGE_CONTACT "The vitro project")
set(CPACK_PACKAGE_DESCRIPTION "It runs .NET 11 programs, draws their stack and heap, and counts what each line allocates.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# These are loaded at run time, where dpkg-shlibdeps cannot see them. ICU's package has another name in every release.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libllvm19, libicu78 | libicu76 | libicu74 | libicu72, libssl3t64 | libssl3")
# Many have .NET from outside apt, and vitro finds it there.
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "dotnet-sdk-11.0")
include(CPack)
