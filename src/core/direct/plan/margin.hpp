// A margin's rows in a bordered tree. The update matrix of the last front is then what the elimination adds to the
// corner where the margin meets its mirror image.
#pragma once

#include "direct/symbolic/assembly_tree.hpp"

namespace Trigon::core {

/// They come between the matrix's rows and the border, and the last front adopts the other roots.
AssemblyTree withMargin(const AssemblyTree& tree, const Margin& margin);
/// Takes them out of the lists of rows again.
void dropMargin(AssemblyTree& tree);

}  // namespace Trigon::core
