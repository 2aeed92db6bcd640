# The parts of the direct solvers, through their own headers.
trigon_add_core_tests(direct assembly_tree_test.cpp ordering_test.cpp plan_test.cpp sweep_test.cu tile_test.cu)
