target_sources(trigon_core PRIVATE factorization.cpp fingerprint.cu options.cpp registry.cpp scaled_solve.cu)
