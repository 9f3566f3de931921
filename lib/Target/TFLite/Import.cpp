//===- Import.cpp - From a TFLite file to a module ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Importer.h"
#include "Signatures.h"
#include "Support/Zip.h"
#include "Target/Verification.h"
#include "Translation.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace ethosu;
using namespace ethosu::tflite;
using tfl::TFLDialect;

Source::Source(const Model &model,
               std::shared_ptr<const llvm::MemoryBuffer> file,
               MLIRContext *context)
    : context(context), buffers(toVector(model.buffers())),
      subgraphs(toVector(model.subgraphs())),
      codes(toVector(model.operator_codes())), file(std::move(file)) {
  for (RegisteredOperationName name : context->getRegisteredOperations())
    if (auto *interface = name.getInterface<tfl::BuiltinOp>())
      builtinOps.try_emplace(interface->getBuiltin().name, name);
}

ArrayRef<uint8_t> Source::getData(uint32_t buffer) const {
  return getBufferData(*buffers[buffer], getFile());
}

ElementsAttr Source::getResource(uint32_t buffer, ShapedType type,
                                 size_t mostBytes) {
  ArrayRef<uint8_t> data = getData(buffer).take_front(mostBytes);
  DenseResourceElementsAttr &known = resources[{buffer, data.size()}];
  if (known)
    return DenseResourceElementsAttr::get(type, known.getRawHandle());
  // The deleter does nothing but keep the file alive.
  AsmResourceBlob blob = UnmanagedAsmResourceBlob::allocateInferAlign(
      data, [owner = file](void *, size_t, size_t) {});
  return known = DenseResourceElementsAttr::get(
             type, ("buffer" + Twine(buffer)).str(), std::move(blob));
}

FlatSymbolRefAttr Source::getSymbol(size_t subgraph) const {
  return FlatSymbolRefAttr::get(
      context, subgraph == 0 ? "main" : ("subgraph" + Twine(subgraph)).str());
}

LogicalResult tflite::checkIndex(int64_t index, size_t count, StringRef what,
                                 EmitError emitError) {
  if (uint64_t(index) < count)
    return success();
  return emitError() << what << " " << index << " does not exist (there are "
                     << count << ")";
}

void tflite::keepFields(Operation *op, const NamedAttrList &fields) {
  if (!fields.empty())
    op->setDiscardableAttr(TFLDialect::fieldsAttrName,
                           fields.getDictionary(op->getContext()));
}

static size_t countTensors(const SubGraph &subgraph) {
  return flatbuffers::VectorLength(subgraph.tensors());
}

//===----------------------------------------------------------------------===//
// Metadata
//===----------------------------------------------------------------------===//

/// Returns the arena plan, which belongs to the tensors and not to the module.
static FailureOr<ArenaPlan> importMetadata(Source &source, const Model &model,
                                           ModuleOp module,
                                           EmitError emitError) {
  Builder builder(source.context);
  SmallVector<std::pair<StringAttr, uint32_t>> entries;
  for (int32_t buffer : toArrayRef(model.metadata_buffer()))
    entries.emplace_back(nullptr, buffer);
  for (const Metadata *entry : toVector(model.metadata()))
    entries.emplace_back(builder.getStringAttr(toStringRef(entry->name())),
                         entry->buffer());

  ArenaPlan plan;
  SmallVector<Attribute> kept;
  for (auto [name, buffer] : entries) {
    if (failed(checkIndex(buffer, source.buffers.size(), "buffer",
                          [&] { return emitError() << "metadata: "; })))
      return failure();
    ArrayRef<uint8_t> data = source.getData(buffer);
    if (name && name == offlinePlanName) {
      if (llvm::Error error = readArenaPlan(model, data).moveInto(plan))
        return emitError() << llvm::toString(std::move(error));
      continue;
    }
    auto type = RankedTensorType::get(data.size(), builder.getI8Type());
    kept.push_back(builder.getAttr<tfl::MetadataAttr>(
        name, source.getResource(buffer, type)));
  }
  std::string zip;
  if (llvm::Error error = copyZip(source.getFile(), zip))
    return emitError() << "the zip archive after the model: "
                       << llvm::toString(std::move(error));
  if (!zip.empty())
    kept.push_back(builder.getAttr<tfl::MetadataAttr>(
        builder.getStringAttr(appendedZipName),
        DenseResourceElementsAttr::get(
            RankedTensorType::get(std::ssize(zip), builder.getI8Type()),
            "appended_zip",
            HeapAsmResourceBlob::allocateAndCopyInferAlign(
                llvm::arrayRefFromStringRef(zip)))));
  if (!kept.empty())
    module->setAttr(TFLDialect::metadataAttrName, builder.getArrayAttr(kept));
  return plan;
}

//===----------------------------------------------------------------------===//
// The model
//===----------------------------------------------------------------------===//

static LogicalResult importModel(Source &source, const Model &model,
                                 ModuleOp module, bool forgivesSignatures,
                                 EmitError emitError) {
  if (source.subgraphs.empty())
    return emitError() << "the model has no subgraph";
  FailureOr<NamedAttrList> fields =
      readFields(source.context, "Model", &model,
                 {"buffers", "metadata", "metadata_buffer", "operator_codes",
                  "signature_defs", "subgraphs", "version"},
                 emitError);
  if (failed(fields))
    return failure();
  keepFields(module, *fields);

  FailureOr<ArenaPlan> plan = importMetadata(source, model, module, emitError);
  if (failed(plan))
    return failure();
  for (auto [index, subgraph] : llvm::enumerate(source.subgraphs)) {
    auto error = [&] { return emitError() << "subgraph " << index << ": "; };
    if (failed(importSubgraph(source, index, *plan,
                              OpBuilder::atBlockEnd(module.getBody()), error)))
      return failure();
    if (!plan->empty())
      plan = plan->drop_front(countTensors(*subgraph));
  }
  if (failed(importSignatures(source, model, module, forgivesSignatures,
                              emitError)))
    return failure();
  return verifyInOneLine(module);
}

OwningOpRef<ModuleOp>
ethosu::importTFLite(const std::shared_ptr<const llvm::MemoryBuffer> &file,
                     MLIRContext *context, bool forgivesSignatures) {
  // Line 0 keeps diagnostics from quoting a binary file.
  Location loc =
      FileLineColLoc::get(context, file->getBufferIdentifier(), 0, 0);
  auto error = [&] { return emitError(loc); };
  llvm::Expected<const Model *> model = readModel(file->getBuffer());
  if (!model) {
    error() << llvm::toString(model.takeError());
    return nullptr;
  }

  context->loadDialect<TFLDialect, func::FuncDialect>();
  OwningOpRef<ModuleOp> module = ModuleOp::create(loc);
  Source source(**model, file, context);
  if (failed(importModel(source, **model, *module, forgivesSignatures, error)))
    return nullptr;
  return module;
}
