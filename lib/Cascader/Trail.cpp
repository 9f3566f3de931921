//===- Trail.cpp - The legs that lead to a cut ----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Trail.h"
#include "llvm/ADT/STLExtras.h"

using namespace ethosu;
using namespace ethosu::cascader;

Trail::Trail(const Trail *earlier, Leg leg)
    : leg(std::move(leg)), earlier(earlier), shortcut(earlier) {
  if (earlier && earlier->shortcut &&
      earlier->span == earlier->shortcut->span) {
    shortcut = earlier->shortcut->shortcut;
    span = 2 * earlier->span + 1;
  }
}

const Resident &Trail::find(const Graph &graph, unsigned owner) const {
  int64_t birth = graph.tensors[owner].lifetime.begin;
  const Trail *trail = this;
  while (trail->leg.cascade->run.begin > birth) {
    const Trail *far = trail->shortcut;
    trail = far && far->leg.cascade->run.end > birth ? far : trail->earlier;
  }
  return trail->leg.placed[trail->leg.cascade->findOccupant(owner)];
}

Route Trail::getRoute() const {
  Route route;
  for (const Trail *trail = this; trail; trail = trail->earlier)
    route.push_back(trail->leg);
  std::ranges::reverse(route);
  return route;
}
