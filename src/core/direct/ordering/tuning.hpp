// The constants of nested dissection. None is chosen from the machine or the number of threads, so neither is the
// order.
#pragma once

#include <cmath>

namespace Trigon::core::tuning {

/// Vertices of a higher degree would end up in the first separator anyway, and slow every step that visits them.
inline int denseDegree(int vertices) { return static_cast<int>(10 * std::sqrt(vertices)); }

/// A graph has hubs if its squared degrees sum to this many times those of an even one with as many edges. Minimum
/// degree sets them aside until that no longer holds, or the sum is as small as the next.
inline constexpr double hubWeight = 4;
inline constexpr double fewWalkedEdges = 1e7;
/// If it has hubs, and most vertices have no more neighbors than this, it follows a power law and is no mesh.
inline constexpr int twigDegree = 3;

// Coarsening

/// Further rounds find few pairs, and do not improve the separators.
inline constexpr int matchingRounds = 5;
/// A matching that keeps more than this share of the vertices also pairs vertices that are not neighbors.
inline constexpr double poorMatching = 0.7;
/// The finest levels are the costly ones, and this many of them are two halvings apart. Each adds 1 to 2% to the flops.
inline constexpr int doubleLevels = 1;
inline constexpr int coarsestVertices = 100;
/// A level that keeps more than this share of the vertices is not worth having.
inline constexpr double stalledCoarsening = 0.9;

/// A graph has no small separators if a level this many times smaller keeps such a share of its edges, at a mean degree
/// that no coarse mesh has.
inline constexpr int expanderShrinkage = 8;
inline constexpr double expanderEdgeShare = 0.4;
inline constexpr int expanderDegree = 50;
/// Up to this many vertices and edges together, a graph is coarsened by one host thread.
inline constexpr int smallGraph = 50000;

// Separators

/// With x = (a - b)^2 / 4ab for sides of weight a and b, a separator counts 1 + linear x + quadratic x^2 times.
/// The first term is mild, to admit narrow places off the middle. The second keeps corners from being cut off.
inline constexpr float linearImbalance = 0.4F;
inline constexpr float quadraticImbalance = 1;
/// Level sets of a grid offer no narrow places, and do best when they are held nearer to the middle.
inline constexpr float levelSetImbalance = 1;
/// Separators grown on the coarsest level of the whole graph. Half of them are dropped on each finer level.
inline constexpr int trials = 16;
/// Those that reach the finest level.
inline constexpr int finalists = 4;
/// Moves without a gain that a sweep allows for each vertex of the separator: in the whole graph, and in small parts.
inline constexpr float mostPatience = 2;
inline constexpr float leastPatience = 1;
/// The bounds on those moves, whatever the separator's size.
inline constexpr int leastIdleMoves = 8;
inline constexpr int mostIdleMoves = 400;
/// A sweep also ends when its separator has become this much worse.
inline constexpr float hopelessCost = 1.3F;
inline constexpr int mostSweeps = 6;
/// Parts up to this size are ordered by minimum fill, which there is as good as dissection, and faster.
inline constexpr int leafVertices = 256;
/// Beyond this many, the vertices around such a part share bits, which bounds the cost of counting fill.
inline constexpr int mostHaloBits = 2048;

// Level sets

/// A graph counts as a grid by a vote of this many vertices. A box has degree 6, and a body-centred one 8.
inline constexpr int gridSamples = 64;
inline constexpr int highestGridDegree = 8;
/// One for each corner of a box.
inline constexpr int landmarks = 8;
/// A level set that costs this much more than the multilevel separator is not worth refining.
inline constexpr float hopelessLevelSet = 1.3F;
/// A level set is taken unless it costs this much more than the multilevel separator, as its parts divide well too.
inline constexpr float levelSetBonus = 1.03F;
/// Level sets go on unchallenged while none costs this much more than the separator before it.
inline constexpr float levelSetGrowth = 1.25F;

/// Outside a box, larger parts keep their coarse levels, which one thread would be slow to build again.
inline constexpr double unchallengedShare = 1.0 / 16;

// Where work runs. These do not change the order.

/// A search on the GPU takes 2 us a level, in which a host thread visits a few hundred vertices of a small graph.
inline constexpr int fewestSearchedOnGpu = 100000;
/// In a large graph, which misses the host's caches, it visits about this many. The GPU gives up if its levels are
/// narrower than that on average, once they have had some time to widen.
inline constexpr int narrowestLevel = 48;
inline constexpr int levelsOnTrial = 192;

/// Parts below this share of the graph stay with the thread that made them.
inline constexpr double smallestTaskShare = 1.0 / 512;
/// Parts above this share are too few to keep the threads busy, and run their trials side by side.
inline constexpr double parallelTrialShare = 1.0 / 12;

}  // namespace Trigon::core::tuning
