//===- Html.cpp - One page that explains a model --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Html.h"
#include "Json.h"

using namespace llvm;

/// It draws itself from the JSON report, which takes the place of the marker.
constexpr StringLiteral page =
#include "Report/Page.html.inc"
    ;

Error ethosu::printHtml(const Compilation &compilation, raw_ostream &os) {
  if (!compilation.explanation)
    return createStringError("the page needs CompileOptions::explain");
  std::string json;
  raw_string_ostream stream(json);
  if (Error error = printJson(compilation, stream))
    return error;
  auto [before, after] = page.split("REPORT_AS_JSON");
  os << before;
  // Only strings hold this character, and no name may end the script element.
  for (char c : json)
    c == '<' ? os << "\\u003c" : os << c;
  os << after;
  return Error::success();
}
