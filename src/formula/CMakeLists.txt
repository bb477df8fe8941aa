pkg_check_modules(muparser REQUIRED IMPORTED_TARGET muparser)
longtau_layer(formula LINKS PkgConfig::muparser)
