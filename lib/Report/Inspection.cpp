//===- Inspection.cpp - Looking inside a compiled model -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Inspection.h"
#include "Backend/Common/Simulator/Machine.h"
#include "Backend/Common/Simulator/Profile.h"
#include "EthosU/Simulator/Program.h"
#include "Support/Printable.h"
#include "llvm/ADT/SmallVectorExtras.h"

#include <set>

using namespace llvm;
using namespace ethosu;

Error ethosu::printInfo(const tflite::CompiledModel &model, raw_ostream &os) {
  if (Error error = tflite::printModelInfo(model, os))
    return error;
  std::set<std::string> settings;
  for (const tflite::CompiledOperator *op : model.getNpuOperators()) {
    auto stream =
        hw::DecodedStream::decode(*op->payload->target, op->payload->words);
    if (!stream)
      return stream.takeError();
    for (size_t index = 0; index < (*stream)->getNumCommands(); ++index)
      for (std::string &setting : (*stream)->findExtensions(index))
        settings.insert(std::move(setting));
  }
  for (StringRef setting : settings)
    os << "Extension       " << setting << '\n';
  return Error::success();
}

Error ethosu::printDisassembly(const tflite::CompiledModel &model,
                               raw_ostream &os) {
  unsigned index = 0;
  for (const tflite::CompiledGraph &graph : model.graphs) {
    for (const tflite::CompiledOperator &op : graph.operators) {
      if (!op.payload) {
        os << "on the CPU: " << printable(op.name) << '\n';
        continue;
      }
      Expected<sim::Program> program = sim::Program::create(*op.payload);
      if (!program)
        return program.takeError();
      os << "command stream " << index++ << ":\n";
      tflite::printRegions(graph, op, os);
      program->getStream().disassemble(os);
    }
  }
  return Error::success();
}

Error ethosu::printProfile(ArrayRef<const hw::Payload *> payloads,
                           const hw::System &system, raw_ostream &os) {
  sim::Profile total;
  for (auto [index, payload] : enumerate(payloads)) {
    auto profiled = sim::decodeAndProfile(payload->words, system);
    if (!profiled)
      return profiled.takeError();
    const auto &[stream, part] = *profiled;
    os << "command stream " << index << ":\n";
    sim::printCommands(part, *stream, os);
    total.addTotals(part);
  }
  sim::printTotals(total, system, os);
  return Error::success();
}

Error ethosu::printProfile(const tflite::CompiledModel &model,
                           const hw::System &system, raw_ostream &os) {
  auto payloads = map_to_vector(model.getNpuOperators(),
                                [](const auto *op) { return &*op->payload; });
  if (Error error = printProfile(payloads, system, os))
    return error;
  if (size_t count = model.getCpuOperators().size())
    os << "not counted: " << count << " CPU operator(s)\n";
  return Error::success();
}
