//===- FastCodec.h - The fast decoder's weight stream ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// After a header, every weight takes the same number of bits: 2 or 4 as an
// index into a table, or 8 as a raw value from which a constant is subtracted.
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_BACKEND_U85_MODEL_FASTCODEC_H
#define ETHOSU_LIB_BACKEND_U85_MODEL_FASTCODEC_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"

#include <optional>
#include <vector>

namespace ethosu::u85 {

/// The smallest stream for `weights`; nothing if they take more than 16 values
/// and span more than 256. Sparse weights must be raw, which `mayUseTable`
/// enforces.
std::optional<std::vector<uint8_t>>
packFastWeights(llvm::ArrayRef<int16_t> weights, bool mayUseTable);

/// Refuses a stream whose length is not that of `count` weights.
llvm::Expected<std::vector<int16_t>>
unpackFastWeights(llvm::ArrayRef<uint8_t> stream, size_t count,
                  bool mayUseTable);

} // namespace ethosu::u85

#endif // ETHOSU_LIB_BACKEND_U85_MODEL_FASTCODEC_H
