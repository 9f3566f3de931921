//===- ReadDelegates.cpp - The NPU's parts of a .pte ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "EthosU/Simulator/Program.h"
#include "EthosU/Simulator/Rules.h"
#include "Program_generated.h"
#include "RawModel.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/DataExtractor.h"

using namespace llvm;
using namespace ethosu;

using Blocks = StringMap<StringRef>;

static Error reportDamage(const Twine &what) {
  return createStringError("the ExecuTorch program is truncated or damaged: " +
                           what);
}

template <typename T>
static SmallVector<const T *>
getTables(const flatbuffers::Vector<flatbuffers::Offset<T>> *list) {
  return list ? SmallVector<const T *>(list->begin(), list->end())
              : SmallVector<const T *>();
}

template <typename T>
static StringRef getText(const flatbuffers::Vector<T> *bytes) {
  return bytes ? toStringRef(ArrayRef(bytes->Data(), bytes->size())) : "";
}

static Expected<StringRef> getSegment(StringRef file, size_t index) {
  // An extended header follows the file's identifier.
  constexpr uint64_t headerOffset = 8;
  uint64_t baseOffset = headerOffset + 16;
  uint64_t base =
      DataExtractor(file, /*IsLittleEndian=*/true, 0).getU64(&baseOffset);
  auto segments = getTables(pte::GetProgram(file.data())->segments());
  if (file.substr(headerOffset, 2) != "eh" || index >= segments.size())
    return reportDamage("it lacks segment " + Twine(index));
  const pte::Segment &segment = *segments[index];
  StringRef bytes = file.substr(base).substr(segment.offset(), segment.size());
  if (bytes.size() != segment.size())
    return reportDamage("it ends within segment " + Twine(index));
  return bytes;
}

static Expected<StringRef> getNamedSegment(StringRef file, StringRef key) {
  for (const auto *named :
       getTables(pte::GetProgram(file.data())->named_segments()))
    if (getText(named->key()) == key)
      return getSegment(file, named->index());
  return createStringError(
      "a delegate keeps some of its data in a .ptd file; export it whole");
}

static Expected<StringRef> getData(StringRef file,
                                   const pte::Reference *reference) {
  if (reference && reference->is_segment())
    return getSegment(file, reference->index());
  auto all = getTables(pte::GetProgram(file.data())->inline_data());
  if (!reference || reference->index() >= all.size())
    return reportDamage("a delegate has no data");
  return getText(all[reference->index()]->bytes());
}

/// Each block has a name of 16 bytes, a size, and a flag for contents that only
/// name the real ones. Headers and contents are padded to 16 bytes.
static Expected<Blocks> readBlocks(StringRef file, StringRef data) {
  DataExtractor extractor(data, /*IsLittleEndian=*/true, 0);
  DataExtractor::Cursor cursor(0);
  Blocks blocks;
  while (cursor && !blocks.contains("vela_end_stream")) {
    StringRef name = extractor.getBytes(cursor, 16).split('\0').first;
    uint32_t size = extractor.getU32(cursor);
    bool isElsewhere = extractor.getU8(cursor);
    cursor.seek(alignTo(cursor.tell(), 16));
    StringRef &contents = blocks[name] = extractor.getBytes(cursor, size);
    cursor.seek(alignTo(cursor.tell(), 16));
    if (cursor && isElsewhere)
      if (Error error = getNamedSegment(file, contents).moveInto(contents))
        return error;
  }
  if (errorToBool(cursor.takeError()))
    return reportDamage("a delegate's blocks do not end");
  return blocks;
}

/// A count, and for each tensor six extents, the size of an element, an offset
/// and a region.
static Error readTensors(StringRef block,
                         std::vector<RawModel::Tensor> &tensors) {
  DataExtractor extractor(block, /*IsLittleEndian=*/true, 0);
  DataExtractor::Cursor cursor(0);
  for (uint32_t left = extractor.getU32(cursor); cursor && left > 0; --left) {
    RawModel::Tensor &tensor = tensors.emplace_back(std::vector<int64_t>(6));
    for (int64_t &extent : tensor.shape)
      extent = extractor.getU32(cursor);
    for (int64_t *field :
         {&tensor.elementBytes, &tensor.offset, &tensor.region})
      *field = extractor.getU32(cursor);
  }
  if (errorToBool(cursor.takeError()))
    return reportDamage("a delegate's list of tensors is cut short");
  return Error::success();
}

/// The file does not record how much fast memory a stream needs.
static Expected<int64_t> findFastBytes(ArrayRef<uint8_t> payloadBytes) {
  Expected<hw::Payload> payload = hw::readPayload(payloadBytes);
  if (!payload)
    return payload.takeError();
  Expected<sim::Program> program = sim::Program::create(*payload);
  if (!program)
    return program.takeError();
  sim::RegionState ample{RawModel::mostBytes,
                         sim::ByteSet(0, RawModel::mostBytes)};
  auto effects = sim::checkStream(*payload->target, program->getStream(),
                                  std::vector(hw::numRegions, ample));
  if (!effects)
    return effects.takeError();
  sim::ByteSet used = (*effects)[hw::fastRegion].getModified();
  return used.empty() ? 0 : alignTo(used.getRanges().back().end, 16);
}

static Expected<tflite::CompiledModel> readModel(const Blocks &blocks,
                                                 BumpPtrAllocator &storage) {
  auto getSize = [&](StringRef name) -> int64_t {
    uint64_t offset = 0;
    return DataExtractor(blocks.lookup(name), /*IsLittleEndian=*/true, 0)
        .getU32(&offset);
  };
  RawModel raw{arrayRefFromStringRef(blocks.lookup("cmd_data")),
               arrayRefFromStringRef(blocks.lookup("weight_data")),
               getSize("scratch_size")};
  int64_t stateBytes = getSize("persistent_size");
  if (std::max(raw.scratchBytes, stateBytes) > RawModel::mostBytes)
    return reportDamage("a delegate asks for an impossible amount of memory");
  raw.persistent = arrayRefFromStringRef(blocks.lookup("persistent_init"));
  raw.persistent.resize(stateBytes);
  if (Error error = readTensors(blocks.lookup("inputs"), raw.inputs))
    return error;
  if (Error error = readTensors(blocks.lookup("outputs"), raw.outputs))
    return error;
  if (Error error = findFastBytes(raw.payload).moveInto(raw.fastBytes))
    return error;
  return raw.assemble(storage);
}

static hw::Origin getSystem(const pte::Delegate &delegate) {
  hw::Origin system;
  for (const pte::Setting *setting : getTables(delegate.settings())) {
    if (getText(setting->key()) != "compile_flags")
      continue;
    for (StringRef flag : split(getText(setting->value()), ' ')) {
      if (flag.consume_front("--system-config="))
        system.systemConfig = flag;
      else if (flag.consume_front("--memory-mode="))
        system.memoryMode = flag;
    }
  }
  return system;
}

bool ethosu::isExecuTorchProgram(StringRef file) {
  return file.substr(4, 4) == pte::ProgramIdentifier();
}

Expected<std::vector<Delegate>>
ethosu::readDelegates(StringRef file, BumpPtrAllocator &storage) {
  flatbuffers::Verifier verifier(file.bytes_begin(), file.size());
  if (!pte::VerifyProgramBuffer(verifier))
    return reportDamage("its tables do not verify");
  std::vector<Delegate> delegates;
  for (const auto *method :
       getTables(pte::GetProgram(file.data())->methods())) {
    for (const pte::Delegate *source : getTables(method->delegates())) {
      if (getText(source->backend()) != "EthosUBackend")
        continue;
      Expected<StringRef> data = getData(file, source->data());
      if (!data)
        return data.takeError();
      Expected<Blocks> blocks = readBlocks(file, *data);
      if (!blocks)
        return blocks.takeError();
      Expected<tflite::CompiledModel> model = readModel(*blocks, storage);
      if (!model)
        return model.takeError();
      delegates.push_back(
          {getText(method->name()), std::move(*model), getSystem(*source)});
    }
  }
  return delegates;
}
