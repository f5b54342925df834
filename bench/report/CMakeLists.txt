set(report_dir ${CMAKE_INSTALL_DATADIR}/restride/report)
install(FILES pictures.py reading.py DESTINATION ${report_dir})
install(PROGRAMS __main__.py DESTINATION ${report_dir})

# Python looks for a script's modules beside the link's target.
file(RELATIVE_PATH script ${CMAKE_INSTALL_FULL_BINDIR}
     ${CMAKE_INSTALL_FULL_DATADIR}/restride/report/__main__.py)
file(CREATE_LINK ${script} ${CMAKE_CURRENT_BINARY_DIR}/restride-report SYMBOLIC)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/restride-report TYPE BIN)
