//===- Reflection.cpp - Flatbuffer tables as attributes -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Reflection.h"
#include "Dialect/TFL/Tensors.h"
#include "EthosU/Hardware/Payload.h"
#include "Support/Zip.h"
#include "Target/TFLite/Schema_bfbs_generated.h"
#include "mlir/IR/Builders.h"
#include "llvm/ADT/StringExtras.h"
#include <flatbuffers/reflection.h>

using namespace mlir;
using namespace ethosu;
using namespace ethosu::tflite;
using flatbuffers::GetTypeSize;
using flatbuffers::Offset;
using flatbuffers::Table;
using reflection::Field;
using reflection::Object;

static constexpr StringLiteral schemaPrefix = "ethosu.tflite.";

static const reflection::Schema &getSchema() {
  return *reflection::GetSchema(ModelBinarySchema::data());
}

template <typename T>
static const T &lookupDefinition(const flatbuffers::Vector<Offset<T>> *all,
                                 StringRef name) {
  return *all->LookupByKey((schemaPrefix + name).str().c_str());
}

template <typename T>
static StringRef getName(const T &definition) {
  StringRef name = definition.name()->string_view();
  name.consume_front(schemaPrefix);
  return name;
}

/// Returns the table that a field, the elements of a vector or a member of a
/// union hold.
static const Object &getObject(const reflection::Type *type) {
  return *getSchema().objects()->Get(type->index());
}

/// Returns the enumeration of a scalar or union field, or null.
static const reflection::Enum *getEnum(const Field &field) {
  int index = field.type()->index();
  return index < 0 ? nullptr : getSchema().enums()->Get(index);
}

static const reflection::EnumVal *findByName(const reflection::Enum *type,
                                             StringRef name) {
  if (type)
    for (const reflection::EnumVal *enumerator : *type->values())
      if (getName(*enumerator) == name)
        return enumerator;
  return nullptr;
}

static std::string getUnionTypeName(const Field &field) {
  return field.name()->str() + flatbuffers::UnionTypeFieldSuffix();
}

std::optional<int64_t> tflite::findEnumerator(StringRef enumName,
                                              StringRef name) {
  if (const auto *enumerator =
          findByName(&lookupDefinition(getSchema().enums(), enumName), name))
    return enumerator->value();
  return std::nullopt;
}

/// Returns the element type of the dense array that stands for a vector.
static Type getArrayElementType(Builder builder, reflection::BaseType element) {
  if (flatbuffers::IsFloat(element))
    return builder.getF32Type();
  return builder.getIntegerType(8 * GetTypeSize(element));
}

//===----------------------------------------------------------------------===//
// Reading
//===----------------------------------------------------------------------===//

namespace {
/// Each method returns null for a field that is absent.
struct Reader {
  FailureOr<NamedAttrList> readFields(const Object &object, const Table &table,
                                      ArrayRef<StringRef> skip,
                                      bool keepDefaults);
  FailureOr<Attribute> readTable(const Object &object, const Table &table);
  FailureOr<Attribute> readUnion(const Object &object, const Field &field,
                                 const Table &table);
  FailureOr<Attribute> readVector(const Field &field, const Table &table);
  FailureOr<Attribute> readIndirect(const Object &object, const Field &field,
                                    const Table &table);
  Attribute readScalar(const Field &field, const Table &table,
                       bool keepDefault);

  Builder builder;
  EmitError emitError;
};
} // namespace

/// `GetAnyFieldI` is in Debian's libflatbuffers.a, which is not built for use
/// in a shared library, such as that of the C interface.
static int64_t readInteger(const Table &table, const Field &field) {
  const uint8_t *address = table.GetAddressOf(field.offset());
  if (!address)
    return field.default_integer();
  reflection::BaseType type = field.type()->base_type();
  APInt value(8 * GetTypeSize(type), 0);
  llvm::LoadIntFromMemory(value, address, GetTypeSize(type));
  bool isSigned = llvm::is_contained(
      {reflection::Byte, reflection::Short, reflection::Int}, type);
  return isSigned ? value.getSExtValue() : value.getZExtValue();
}

Attribute Reader::readScalar(const Field &field, const Table &table,
                             bool keepDefault) {
  reflection::BaseType type = field.type()->base_type();
  if (flatbuffers::IsFloat(type)) {
    auto value = flatbuffers::GetFieldF<float>(table, field);
    return keepDefault || value != float(field.default_real())
               ? builder.getF32FloatAttr(value)
               : nullptr;
  }
  int64_t value = readInteger(table, field);
  if (!keepDefault && value == field.default_integer())
    return nullptr;
  if (type == reflection::Bool)
    return builder.getBoolAttr(value);
  if (const reflection::Enum *enumeration = getEnum(field))
    if (const auto *enumerator = enumeration->values()->LookupByKey(value))
      return builder.getStringAttr(getName(*enumerator));
  bool isWide = flatbuffers::IsLong(type) || !llvm::isInt<32>(value);
  return builder.getIntegerAttr(builder.getIntegerType(isWide ? 64 : 32),
                                value);
}

FailureOr<Attribute> Reader::readVector(const Field &field,
                                        const Table &table) {
  const flatbuffers::VectorOfAny *vector =
      flatbuffers::GetFieldAnyV(table, field);
  reflection::BaseType element = field.type()->element();
  if (element != reflection::Obj) {
    ArrayRef data(reinterpret_cast<const char *>(vector->Data()),
                  vector->size() * GetTypeSize(element));
    return DenseArrayAttr::get(getArrayElementType(builder, element),
                               vector->size(), data);
  }
  SmallVector<Attribute> tables;
  for (size_t i = 0; i < vector->size(); ++i) {
    FailureOr<Attribute> item = readTable(
        getObject(field.type()),
        *flatbuffers::GetAnyVectorElemPointer<const Table>(vector, i));
    if (failed(item))
      return failure();
    tables.push_back(*item);
  }
  return builder.getArrayAttr(tables);
}

FailureOr<Attribute> Reader::readUnion(const Object &object, const Field &field,
                                       const Table &table) {
  const Field *tag =
      object.fields()->LookupByKey(getUnionTypeName(field).c_str());
  int64_t number = readInteger(table, *tag);
  if (number == 0)
    return Attribute();
  const auto *member = getEnum(field)->values()->LookupByKey(number);
  if (!member)
    return emitError() << getName(field) << " is of kind " << number
                       << ", which is newer than this compiler";
  return readTable(getObject(member->union_type()),
                   *flatbuffers::GetFieldT(table, field));
}

FailureOr<Attribute> Reader::readIndirect(const Object &object,
                                          const Field &field,
                                          const Table &table) {
  if (!table.CheckField(field.offset()))
    return Attribute();
  switch (field.type()->base_type()) {
  case reflection::String:
    return builder.getStringAttr(
        flatbuffers::GetFieldS(table, field)->string_view());
  case reflection::Vector:
    return readVector(field, table);
  case reflection::Union:
    return readUnion(object, field, table);
  default:
    return readTable(getObject(field.type()),
                     *flatbuffers::GetFieldT(table, field));
  }
}

FailureOr<Attribute> Reader::readTable(const Object &object,
                                       const Table &table) {
  // An option that we cannot see might change what an operator computes.
  auto slotsEnd =
      flatbuffers::ReadScalar<flatbuffers::voffset_t>(table.GetVTable());
  for (unsigned slot = flatbuffers::FieldIndexToOffset(object.fields()->size());
       slot < slotsEnd; slot += sizeof(slotsEnd))
    if (table.CheckField(slot))
      return emitError() << getName(object)
                         << " has a field that is newer than this compiler";

  FailureOr<NamedAttrList> fields =
      readFields(object, table, {}, /*keepDefaults=*/true);
  if (failed(fields))
    return failure();
  return fields->getDictionary(builder.getContext());
}

FailureOr<NamedAttrList> Reader::readFields(const Object &object,
                                            const Table &table,
                                            ArrayRef<StringRef> skip,
                                            bool keepDefaults) {
  NamedAttrList fields;
  for (const Field *field : *object.fields()) {
    if (field->deprecated() || llvm::is_contained(skip, getName(*field)))
      continue;
    FailureOr<Attribute> value =
        flatbuffers::IsScalar(field->type()->base_type())
            ? readScalar(*field, table, keepDefaults)
            : readIndirect(object, *field, table);
    if (failed(value))
      return failure();
    if (*value)
      fields.append(getName(*field), *value);
  }
  return fields;
}

FailureOr<NamedAttrList>
tflite::readFields(MLIRContext *context, StringRef tableName, const void *table,
                   ArrayRef<StringRef> skip, EmitError emitError) {
  return Reader{Builder(context), emitError}.readFields(
      lookupDefinition(getSchema().objects(), tableName),
      *static_cast<const Table *>(table), skip, /*keepDefaults=*/false);
}

//===----------------------------------------------------------------------===//
// Writing
//===----------------------------------------------------------------------===//

namespace {
/// A field's value: the bits of a scalar, or where its contents were written.
using Encoded = std::optional<uint64_t>;

/// Each method returns nothing if the attribute does not suit the field. The
/// innermost table then reports it.
struct Writer {
  Encoded writeTable(const Object &object, Attribute attr);
  Encoded writeVector(const Field &field, Attribute attr);
  Encoded encode(const Field &field, Attribute attr, DictionaryAttr table);
  void addField(const Field &field, uint64_t value);

  flatbuffers::FlatBufferBuilder file;
  EmitError emitError;
  bool hasReported = false;
};
} // namespace

static Encoded encodeScalar(const Field &field, Attribute attr) {
  reflection::BaseType type = field.type()->base_type();
  if (flatbuffers::IsFloat(type)) {
    auto real = dyn_cast<FloatAttr>(attr);
    return real ? Encoded(
                      llvm::bit_cast<uint32_t>(float(real.getValueAsDouble())))
                : std::nullopt;
  }
  if (auto name = dyn_cast<StringAttr>(attr)) {
    const auto *enumerator = findByName(getEnum(field), name);
    return enumerator ? Encoded(enumerator->value()) : std::nullopt;
  }
  if (auto flag = dyn_cast<BoolAttr>(attr))
    return flag.getValue();
  auto integer = dyn_cast<IntegerAttr>(attr);
  unsigned width = 8 * GetTypeSize(type);
  if (!integer || !(integer.getValue().isSignedIntN(width) ||
                    integer.getValue().isIntN(width)))
    return std::nullopt;
  return integer.getValue().sextOrTrunc(64).getSExtValue();
}

Encoded Writer::writeVector(const Field &field, Attribute attr) {
  reflection::BaseType element = field.type()->element();
  if (auto list = dyn_cast<ArrayAttr>(attr);
      list && element == reflection::Obj) {
    SmallVector<Offset<void>> tables;
    for (Attribute item : list) {
      Encoded table = writeTable(getObject(field.type()), item);
      if (!table)
        return std::nullopt;
      tables.push_back(*table);
    }
    return file.CreateVector(tables.data(), tables.size()).o;
  }

  std::optional<ArrayRef<uint8_t>> bytes;
  if (auto array = dyn_cast<DenseArrayAttr>(attr)) {
    if (element != reflection::Obj &&
        array.getElementType() ==
            getArrayElementType(Builder(attr.getContext()), element))
      bytes =
          llvm::arrayRefFromStringRef(llvm::toStringRef(array.getRawData()));
  } else if (auto elements = dyn_cast<ElementsAttr>(attr);
             elements && element == reflection::UByte) {
    bytes = tfl::getBytes(elements);
  }
  if (!bytes)
    return std::nullopt;

  // Kernels and the NPU read the data of buffers in place, and the driver asks
  // for base addresses at the start of a cache line.
  size_t size = GetTypeSize(element), count = bytes->size() / size;
  file.PreAlign(bytes->size(),
                element == reflection::UByte ? hw::cacheLineBytes : size);
  file.StartVector(count, size);
  file.PushBytes(bytes->data(), bytes->size());
  return file.EndVector(count);
}

Encoded Writer::encode(const Field &field, Attribute attr,
                       DictionaryAttr table) {
  switch (field.type()->base_type()) {
  case reflection::String:
    if (auto string = dyn_cast<StringAttr>(attr))
      return file.CreateString(string.data(), string.size()).o;
    return std::nullopt;
  case reflection::Vector:
    return writeVector(field, attr);
  case reflection::Obj:
    return writeTable(getObject(field.type()), attr);
  case reflection::Union: {
    auto tag = table.getAs<StringAttr>(getUnionTypeName(field));
    const auto *member = tag ? findByName(getEnum(field), tag) : nullptr;
    if (!member || member->value() == 0)
      return std::nullopt;
    return writeTable(getObject(member->union_type()), attr);
  }
  default:
    return encodeScalar(field, attr);
  }
}

void Writer::addField(const Field &field, uint64_t value) {
  reflection::BaseType type = field.type()->base_type();
  if (!flatbuffers::IsScalar(type))
    return file.AddOffset(field.offset(), Offset<void>(value));
  int64_t fallback = flatbuffers::IsFloat(type)
                         ? llvm::bit_cast<uint32_t>(float(field.default_real()))
                         : field.default_integer();
  switch (GetTypeSize(type)) {
  case 1:
    return file.AddElement<uint8_t>(field.offset(), value, fallback);
  case 2:
    return file.AddElement<uint16_t>(field.offset(), value, fallback);
  case 4:
    return file.AddElement<uint32_t>(field.offset(), value, fallback);
  default:
    return file.AddElement<uint64_t>(field.offset(), value, fallback);
  }
}

Encoded Writer::writeTable(const Object &object, Attribute attr) {
  auto table = dyn_cast<DictionaryAttr>(attr);
  if (!table)
    return std::nullopt;

  // What a table points to must be complete before the table starts.
  SmallVector<std::pair<const Field *, uint64_t>> values;
  for (NamedAttribute entry : table) {
    const Field *field =
        object.fields()->LookupByKey(entry.getName().str().c_str());
    Encoded value =
        field ? encode(*field, entry.getValue(), table) : std::nullopt;
    if (!value) {
      if (!std::exchange(hasReported, true))
        emitError() << getName(object) << " cannot have "
                    << entry.getName().strref() << " = " << entry.getValue();
      return std::nullopt;
    }
    values.emplace_back(field, *value);
  }

  // Wide fields go first, which leaves no gaps.
  auto getRank = [](const Field *field) {
    return std::pair(GetTypeSize(field->type()->base_type()), field->id());
  };
  llvm::sort(values, [&](const auto &a, const auto &b) {
    return getRank(a.first) > getRank(b.first);
  });
  flatbuffers::uoffset_t start = file.StartTable();
  for (auto [field, value] : values)
    addField(*field, value);
  return file.EndTable(start);
}

LogicalResult tflite::writeModel(DictionaryAttr model, size_t dataSize,
                                 StringRef zip, raw_ostream &os,
                                 EmitError emitError) {
  // The builder only asserts its limit, so leave ample room for the tables.
  if (dataSize > FLATBUFFERS_MAX_BUFFER_SIZE / 4 * 3)
    return emitError() << "its " << dataSize
                       << " bytes of data are too many for one file";

  Writer writer{flatbuffers::FlatBufferBuilder(dataSize + dataSize / 4 + 1024),
                emitError};
  Encoded root = writer.writeTable(*getSchema().root_table(), model);
  if (!root)
    return failure();
  writer.file.Finish(Offset<Table>(*root), getSchema().file_ident()->c_str());
  std::string bytes(
      reinterpret_cast<const char *>(writer.file.GetBufferPointer()),
      writer.file.GetSize());
  if (llvm::Error error = copyZip(zip, bytes))
    return emitError() << appendedZipName << ": "
                       << llvm::toString(std::move(error));
  os << bytes;
  return success();
}
