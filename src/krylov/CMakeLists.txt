target_sources(trigon_core PRIVATE conjugate_gradient.cpp fused_iteration.cu general_iteration.cu linear_system.cu)
