//===- Footprint.h - The bytes that a command touches ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_BACKEND_U55_SIMULATOR_FOOTPRINT_H
#define ETHOSU_LIB_BACKEND_U55_SIMULATOR_FOOTPRINT_H

#include "Backend/U55/Model/U55Target.h"
#include "EthosU/Simulator/ByteSet.h"

namespace ethosu::u55 {
using namespace sim;

using hw::brickDepth;

/// The bytes of the elements in `box`.
ByteSet getBytes(const hw::FeatureMap &map, const hw::Box &box);

/// The bytes that writing `box` may change. Nobody knows whether the NPU spares
/// the unused lanes of a last brick, so they are among them.
ByteSet getClobberedBytes(const hw::FeatureMap &map, hw::Box box);

/// Where in SHRAM the table of `op` lies.
hw::Span getTableSpan(const U55Target &target, const KernelOperation &op);

enum class Role {
  Ifm,
  Ifm2,
  Weights,
  Scales,
  Table,
  Source,
  Ofm,
  Buffers,
  Destination,
};

/// The bytes that a command reads or writes in one role.
struct Access {
  Role role;
  unsigned region;
  ByteSet bytes;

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

Footprint getFootprint(const U55Target &target, const KernelOperation &op);
Footprint getFootprint(const Dma &dma);

/// The first access in `role`, which `footprint` must have.
const Access &getAccess(const Footprint &footprint, Role role);

} // namespace ethosu::u55

#endif // ETHOSU_LIB_BACKEND_U55_SIMULATOR_FOOTPRINT_H
