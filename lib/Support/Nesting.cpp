//===- Nesting.cpp - Text that would exhaust MLIR's stack -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Nesting.h"

#include "Limits.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"

using namespace llvm;
using namespace ethosu;

/// A region in the generic form takes two, and a constant one for each axis.
constexpr int64_t mostBrackets = 4 * limits::nesting + limits::rank;
/// Each call that a front end has inlined adds a location to the chain.
constexpr int64_t mostThroughAliases = 16 * limits::nesting;

/// The alias, such as `#loc1` or `!type`, at the start of `text`.
static StringRef takeAlias(StringRef text) {
  return text.take_front(text.find_if_not(
      [](char c) { return isAlnum(c) || StringRef("_$.-").contains(c); }, 1));
}

static StringRef skipBlanksAndComments(StringRef text) {
  for (text = text.ltrim(); text.starts_with("//"); text = text.ltrim())
    text = text.drop_until([](char c) { return c == '\r' || c == '\n'; });
  return text;
}

Error ethosu::checkNesting(StringRef text) {
  // How deep each alias is, with those that it uses written out.
  StringMap<int64_t> heights;
  StringRef defined;
  int64_t depth = 0;
  for (size_t i = 0; i < text.size() && depth <= mostBrackets; ++i) {
    if (text.substr(i).starts_with("//")) {
      i = std::min(text.find_first_of("\r\n", i), text.size());
    } else if (text[i] == '"') {
      for (++i; i < text.size() && text[i] != '"'; ++i)
        i += text[i] == '\\';
    } else if (text[i] == '#' || text[i] == '!') {
      StringRef alias = takeAlias(text.substr(i));
      i += alias.size() - 1;
      int64_t height = depth + heights.lookup(alias);
      if (height > mostThroughAliases)
        return createStringError(limits::describeExcess(
            "the model", mostThroughAliases, "levels of nesting in aliases"));
      if (depth == 0 &&
          skipBlanksAndComments(text.substr(i + 1)).starts_with("="))
        defined = alias;
      else if (alias != defined)
        heights[defined] = std::max(heights.lookup(defined), height);
    } else if (is_contained({"->", "<=", ">="}, text.substr(i, 2))) {
      ++i;
    } else {
      depth += StringRef("([{<").contains(text[i]) -
               StringRef(")]}>").contains(text[i]);
    }
  }
  if (depth > mostBrackets)
    return createStringError(limits::describeExcess(
        "the model", limits::nesting, "levels of nesting"));
  return Error::success();
}
