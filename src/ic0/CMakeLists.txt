target_sources(trigon_core PRIVATE breakdown.cu elimination.cu ic0_engine.cpp ic0_ordering.cpp)
