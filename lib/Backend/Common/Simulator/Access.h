//===- Access.h - The bytes that a command touches ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_BACKEND_COMMON_SIMULATOR_ACCESS_H
#define ETHOSU_LIB_BACKEND_COMMON_SIMULATOR_ACCESS_H

#include "Backend/Common/Model/FeatureMap.h"
#include "EthosU/Simulator/ByteSet.h"

namespace ethosu::sim {

/// The bytes of the elements in `box`.
ByteSet getBytes(const hw::FeatureMap &map, const hw::Box &box);

/// The bytes that writing `box` may change. Nobody knows whether the NPU spares
/// the unused lanes of a last brick, so they are among them.
ByteSet getClobberedBytes(const hw::FeatureMap &map, hw::Box box);

/// Whether two maps have the same shape, and each element in the same bytes.
bool haveSameAddresses(const hw::FeatureMap &lhs, const hw::FeatureMap &rhs);

enum class Role {
  Ifm,
  Ifm2,
  Weights,
  Scales,
  Table,
  Source,
  Indices,
  Ofm,
  Buffers,
  Destination,
};

/// The bytes that a command reads or writes in one role.
struct Access {
  Role role;
  unsigned region;
  ByteSet bytes;
  /// The name of `region`, if that is the NPU's own memory.
  llvm::StringRef memoryName;

  bool isWrite() const { return role >= Role::Ofm; }
  bool isFeatureMapRead() const { return role <= Role::Ifm2; }
  llvm::StringRef getName() const;
  /// Names one byte of the region, for a message.
  std::string describe(int64_t address) const;
  /// The lowest address that both accesses touch.
  std::optional<int64_t> findCommon(const Access &other) const {
    return region == other.region ? bytes.findCommon(other.bytes)
                                  : std::nullopt;
  }
};

/// Every access of one command: reads first, then writes.
using Footprint = std::vector<Access>;

Access makeAccess(Role role, const hw::FeatureMap &map);
Access makeAccess(Role role, const hw::Span &span,
                  llvm::StringRef memoryName = "");

/// The first access in `role`, which `footprint` must have.
const Access &getAccess(const Footprint &footprint, Role role);

} // namespace ethosu::sim

#endif // ETHOSU_LIB_BACKEND_COMMON_SIMULATOR_ACCESS_H
