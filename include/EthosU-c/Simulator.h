//===- Simulator.h - C interface to the simulator -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Runs the payload of one `ethos-u` operator on the host, where firmware would
// hand it to the NPU's driver.
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_C_SIMULATOR_H
#define ETHOSU_C_SIMULATOR_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

// NOLINTBEGIN(modernize-use-using): this header is C.

/// A decoded command stream. It remembers its checks and its weights, so later
/// runs are faster than the first. One thread may run it at a time.
typedef struct EthosUProgram EthosUProgram;

/// The memory behind one base address.
typedef struct {
  uint8_t *data;
  /// One flag for each byte, non-zero if it holds a value; a run updates them.
  /// NULL means that every byte does.
  uint8_t *defined;
  size_t size;
} EthosURegion;

// NOLINTEND(modernize-use-using)

/// Reads a COP1 or COP2 payload, which the caller may free afterwards. Returns
/// NULL on failure.
EthosUProgram *ethosuProgramCreate(const uint8_t *payload, size_t size);

/// Nonzero if `program` has its inputs in region 3 and its outputs in region 4.
int ethosuProgramHasSeparateIo(const EthosUProgram *program);

/// Checks and runs `program`, with `regions[i]` as base address `i`. Returns 0
/// on success.
int ethosuProgramRun(EthosUProgram *program, const EthosURegion *regions,
                     size_t numRegions);

/// Makes each later run add to the program's histories.
void ethosuProgramKeepHistories(EthosUProgram *program);

/// One number for each element that a kernel operation writes. It starts at 0,
/// and each run makes it `(history + bits) * 0x9E3779B1`, for the element's
/// bits as an unsigned number. The array is valid until the next run.
const uint32_t *ethosuProgramGetHistories(const EthosUProgram *program,
                                          size_t *count);

/// Returns 0 unless `program` relies on behaviour that is not known to work on
/// an NPU. The last error then says which.
int ethosuProgramCheckProvenGround(const EthosUProgram *program);

void ethosuProgramDestroy(EthosUProgram *program);

/// Why the last failed call on this thread failed, in one line. The text is
/// valid until the next failure on this thread.
const char *ethosuGetLastError(void);

#ifdef __cplusplus
}
#endif

#endif // ETHOSU_C_SIMULATOR_H
