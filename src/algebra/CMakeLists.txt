target_sources(trigon_core PRIVATE algebra.cpp assembly.cu products.cu vectors.cu)
