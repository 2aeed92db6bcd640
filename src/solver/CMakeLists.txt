target_sources(trigon_core PRIVATE factorization.cpp options.cpp registry.cpp scaled_solve.cu)
