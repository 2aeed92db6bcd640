target_sources(trigon_core PRIVATE assembly_tree.cpp fronts.cpp)
