# What `cmake --install` and the packages hold.
include(CMakePackageConfigHelpers)

install(TARGETS fleetc)
install(TARGETS fleetc_library EXPORT fleetcTargets)
install(DIRECTORY include/fleetc TYPE INCLUDE)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/fleetc)
foreach(dependency IN LISTS installed_targets)
  target_link_libraries(fleetc_library PRIVATE $<INSTALL_INTERFACE:${dependency}>)
endforeach()
configure_file(cmake/fleetcConfig.cmake.in package/fleetcConfig.cmake @ONLY)
write_basic_package_version_file(package/fleetcConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(DIRECTORY ${PROJECT_BINARY_DIR}/package/ DESTINATION ${package_folder})
install(EXPORT fleetcTargets NAMESPACE fleetc:: DESTINATION ${package_folder})

install(FILES LICENSE README.md CHANGELOG.md TYPE DOC)
install(FILES stdlib/README.md DESTINATION ${CMAKE_INSTALL_DOCDIR}/stdlib)
install(DIRECTORY docs examples TYPE DOC PATTERN __pycache__ EXCLUDE)
install(FILES grammar/fleet.tmLanguage.json DESTINATION ${CMAKE_INSTALL_DATADIR}/fleetc)

if(NOT CMAKE_CROSSCOMPILING)
  add_custom_command(TARGET fleetc POST_BUILD BYPRODUCTS fleetc.bash _fleetc
                     COMMAND fleetc completion bash > fleetc.bash
                     COMMAND fleetc completion zsh > _fleetc)
  install(FILES ${PROJECT_BINARY_DIR}/fleetc.bash RENAME fleetc
          DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
  # zsh looks in site-functions below /usr/local, and Debian's in vendor-completions below /usr.
  foreach(folder site-functions vendor-completions)
    install(FILES ${PROJECT_BINARY_DIR}/_fleetc DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/${folder})
  endforeach()
endif()

# The static program holds code of these packages, so their notices, as Debian and Ubuntu keep them, go with it.
if(FLEETC_STATIC)
  set(bundled libboost[0-9]*-dev libc6 libcli11-dev libfmt-dev libstdc++6 libutfcpp-dev libyaml-cpp-dev
              libyaml-dev nlohmann-json3-dev tao-pegtl-dev)
  list(TRANSFORM bundled REPLACE ".+" "/usr/share/doc/\\0/copyright")
  file(GLOB notices ${bundled})
  foreach(notice IN LISTS notices)
    string(REGEX REPLACE ".*/(.+)/copyright" "\\1" package ${notice})
    file(REAL_PATH ${notice} notice)
    install(FILES ${notice} RENAME ${package} DESTINATION ${CMAKE_INSTALL_DOCDIR}/third-party OPTIONAL)
  endforeach()
  install(FILES /usr/share/common-licenses/LGPL-2.1 /usr/share/common-licenses/GPL-3
          DESTINATION ${CMAKE_INSTALL_DOCDIR}/third-party OPTIONAL)
endif()

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB TGZ)
  set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR}/packages)
  set(CPACK_PACKAGE_FILE_NAME fleetc-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
  set(CPACK_PACKAGE_CONTACT "The fleetc authors")
  set(CPACK_PACKAGE_DESCRIPTION
      "Checks that the jobs of GitHub workflows have runners, and writes actionlint\nconfigs, InferenceMAX runner maps, TorchX resources and ARC values.")
  set(CPACK_STRIP_FILES ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SUGGESTS "git, libyaml-cpp-dev, libyaml-dev")
  if(NOT FLEETC_STATIC)
    set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  endif()
  include(CPack)
endif()
