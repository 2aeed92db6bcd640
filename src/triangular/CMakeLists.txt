target_sources(trigon_core PRIVATE block_pattern.cu levels.cu packs.cu schedule.cu sweep.cu triangular_solver.cu)
