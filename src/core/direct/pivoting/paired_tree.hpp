// An assembly tree in which each weak row is eliminated with or after its partner.
#pragma once

#include "direct/pivoting/partners.hpp"
#include "direct/symbolic/assembly_tree.hpp"

namespace Trigon::core {

/// Moves the weak rows of a bordered tree up to their partners. Where that adds much fill, it also tries an order of
/// the graph in which each pair is one vertex.
AssemblyTree pairedTree(const Pattern& pattern, const Options& options, AssemblyTree base, const Partners& partners);

}  // namespace Trigon::core
