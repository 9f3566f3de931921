//===- Route.cpp - Sequences of placed runs -------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Route.h"
#include "llvm/ADT/STLExtras.h"

using namespace ethosu;
using namespace ethosu::cascader;

RoutePrefix::RoutePrefix(const RoutePrefix *earlier, PlacedRun placedRun)
    : placedRun(std::move(placedRun)), earlier(earlier), shortcut(earlier) {
  if (earlier && earlier->shortcut &&
      earlier->span == earlier->shortcut->span) {
    shortcut = earlier->shortcut->shortcut;
    span = 2 * earlier->span + 1;
  }
}

const Allocation &RoutePrefix::find(const Graph &graph, unsigned owner) const {
  int64_t birth = graph.tensors[owner].lifetime.begin;
  const RoutePrefix *prefix = this;
  while (prefix->placedRun.trace->run.begin > birth) {
    const RoutePrefix *far = prefix->shortcut;
    prefix =
        far && far->placedRun.trace->run.end > birth ? far : prefix->earlier;
  }
  return prefix->placedRun
      .allocations[prefix->placedRun.trace->findBuffer(owner)];
}

Route RoutePrefix::getRoute() const {
  Route route;
  for (const RoutePrefix *prefix = this; prefix; prefix = prefix->earlier)
    route.push_back(prefix->placedRun);
  std::ranges::reverse(route);
  return route;
}
