//===- Simulator.cpp - C interface to the simulator -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "EthosU-c/Simulator.h"

#include "Backend/Common/Simulator/Machine.h"
#include "EthosU/Simulator/Program.h"
#include "LastError.h"

using namespace ethosu;

struct EthosUProgram {
  sim::Program program;
  bool hasSeparateIo;
};

static thread_local std::string lastError;

void capi::setLastError(const char *message) { lastError = message; }

EthosUProgram *ethosuProgramCreate(const uint8_t *payload, size_t size) {
  if (capi::reportNull(payload, "payload"))
    return nullptr;
  llvm::Expected<hw::Payload> parsed = hw::readPayload({payload, size});
  if (capi::report(parsed.takeError()))
    return nullptr;
  llvm::Expected<sim::Program> program = sim::Program::create(*parsed);
  if (capi::report(program.takeError()))
    return nullptr;
  return new EthosUProgram{std::move(*program), parsed->hasSeparateIo};
}

int ethosuProgramHasSeparateIo(const EthosUProgram *program) {
  return program && program->hasSeparateIo;
}

int ethosuProgramRun(EthosUProgram *program, const EthosURegion *regions,
                     size_t numRegions) {
  if (capi::reportNull(program, "program") ||
      (numRegions && capi::reportNull(regions, "regions")))
    return 1;
  std::vector<sim::Region> memory;
  for (const EthosURegion &region : llvm::ArrayRef(regions, numRegions)) {
    if (region.size && capi::reportNull(region.data, "the data of a region"))
      return 1;
    memory.push_back({{region.data, region.size}, region.defined});
  }
  return capi::report(program->program.run(memory));
}

void ethosuProgramKeepHistories(EthosUProgram *program) {
  if (program)
    program->program.keepHistories();
}

const uint32_t *ethosuProgramGetHistories(const EthosUProgram *program,
                                          size_t *count) {
  if (capi::reportNull(program, "program") || capi::reportNull(count, "count"))
    return nullptr;
  *count = program->program.getHistories().size();
  return program->program.getHistories().data();
}

int ethosuProgramCheckProvenGround(const EthosUProgram *program) {
  return capi::reportNull(program, "program") ||
         capi::report(program->program.getStream().checkProvenGround());
}

void ethosuProgramDestroy(EthosUProgram *program) { delete program; }

const char *ethosuGetLastError() { return lastError.c_str(); }
