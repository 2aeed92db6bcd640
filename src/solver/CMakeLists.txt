target_sources(trigon_core PRIVATE factorization.cpp fingerprint.cu options.cpp registry.cpp safeguards.cu scaled_solve.cu)
