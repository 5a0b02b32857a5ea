# What `cmake --install` puts in place, and the Debian package that `cpack` makes of it.
include(GNUInstallDirs)
set(docs ${CMAKE_INSTALL_DATADIR}/doc/headroom)

install(TARGETS headroom)
install(FILES README.md DESTINATION ${docs})
install(DIRECTORY docs examples DESTINATION ${docs})

# install_printed(FILE FOLDER ARGUMENT...): installs what the program prints. That is done while
# installing, so that building the program alone is enough. A name in .gz is compressed.
function(install_printed name folder)
  install(CODE "
    set(file \"\$ENV{DESTDIR}\${CMAKE_INSTALL_PREFIX}/${folder}/${name}\")
    set(commands COMMAND \"$<TARGET_FILE:headroom>\" ${ARGN})
    if(file MATCHES \"gz\$\")
      list(APPEND commands COMMAND gzip -9n)
    endif()
    message(STATUS \"Installing: \${file}\")
    get_filename_component(parent \"\${file}\" DIRECTORY)
    file(MAKE_DIRECTORY \"\${parent}\")
    execute_process(\${commands} OUTPUT_FILE \"\${file}\" COMMAND_ERROR_IS_FATAL ANY)
    file(CHMOD \"\${file}\" PERMISSIONS OWNER_READ OWNER_WRITE GROUP_READ WORLD_READ)
    list(APPEND CMAKE_INSTALL_MANIFEST_FILES \"\${CMAKE_INSTALL_PREFIX}/${folder}/${name}\")")
endfunction()

install_printed(headroom.1.gz share/man/man1 manual)
install_printed(headroom share/bash-completion/completions completion bash)
install_printed(_headroom share/zsh/vendor-completions completion zsh)
install_printed(headroom.fish share/fish/vendor_completions.d completion fish)
install_printed(report.schema.json share/headroom report --schema)

# These are compiled into the program, so their notices go with it.
foreach(package libboost-dev libeigen3-dev libjs-chart.js libkainjow-mustache-dev
                nlohmann-json3-dev)
  if(EXISTS /usr/share/doc/${package}/copyright)
    file(REAL_PATH /usr/share/doc/${package}/copyright notice)
    install(FILES ${notice} DESTINATION ${docs}/licences RENAME ${package})
  endif()
endforeach()

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME headroom)
set(CPACK_PACKAGE_CONTACT "Headroom maintainers <headroom@example.invalid>"
  CACHE STRING "The package's maintainer")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "tune and size the SQL database behind a job scheduler")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
"Headroom puts a scheduler's load on a store, finds what slows it, and tries
each piece of advice on a copy under the same load before giving it. It also
judges migrations, inspects live stores, digests logs and measures capacity.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION database)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# A default run starts a server of its own. Any one version will do.
string(JOIN " | " CPACK_DEBIAN_PACKAGE_DEPENDS "postgresql (>= 14)"
  postgresql-18 postgresql-17 postgresql-16 postgresql-15 postgresql-14)
string(APPEND CPACK_DEBIAN_PACKAGE_DEPENDS ", bubblewrap")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "libsqliteodbc, odbc-mariadb, odbc-postgresql")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "bash-completion, mariadb-server, openmpi-bin, sqlite3, tdsodbc")
include(CPack)
