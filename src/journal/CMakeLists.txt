find_package(SQLite3 REQUIRED)
longtau_layer(journal USES core LINKS SQLite::SQLite3 Threads::Threads)
