target_sources(trigon_core PRIVATE breakdown.cu elimination.cu factor_size.cu ic0_engine.cpp ic0_ordering.cu)
