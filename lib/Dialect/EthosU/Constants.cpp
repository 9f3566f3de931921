//===- Constants.cpp - Reading constants through views --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Constants.h"
#include "Dialect/Resources.h"
#include "MovementOps.h"

using namespace mlir;
using namespace ethosu;

ArrayRef<char> ethosu::getRawBytes(ElementsAttr data) {
  if (auto dense = dyn_cast<DenseElementsAttr>(data))
    return dense.getRawData();
  if (auto resource = dyn_cast<DenseResourceElementsAttr>(data))
    return resource.getData();
  return {};
}

ElementsAttr ethosu::getElementsAttr(RankedTensorType type,
                                     ArrayRef<uint8_t> bytes) {
  constexpr size_t maxInlineBytes = 256;
  ArrayRef<char> chars(reinterpret_cast<const char *>(bytes.data()),
                       bytes.size());
  if (chars.size() <= maxInlineBytes)
    return DenseElementsAttr::getFromRawBuffer(type, chars);
  return createResource(type, HeapAsmResourceBlob::allocateAndCopyWithAlign(
                                  chars, alignof(int64_t)));
}

std::optional<ConstantView> ConstantView::get(Value value) {
  std::optional<IndexMap> map = IndexMap::getIdentity(getNumElements(value));
  while (auto view = value.getDefiningOp<ViewOp>()) {
    map = map->then(view.getMap());
    if (!map)
      return std::nullopt;
    value = view.getSource();
  }
  auto constant = value.getDefiningOp<ConstantOp>();
  if (!constant)
    return std::nullopt;
  if (getRawBytes(constant.getValue()).size() == getBits(value) / 8)
    map = IndexMap(0, IndexMap::Axis{map->getNumElements(), 0});
  return ConstantView{constant.getValue(), *map};
}

template <typename Stored, typename T>
static std::vector<T> gather(const ConstantView &view, int32_t zeroPoint) {
  const char *bytes = getRawBytes(view.data).data();
  std::vector<T> values(view.map.getNumElements());
  T *next = values.data();
  view.map.forEachRun([&](int64_t first, IndexMap::Axis run) {
    T *out = std::exchange(next, next + run.size);
    for (int64_t i = 0; i < run.size; ++i) {
      Stored value;
      std::memcpy(&value, bytes + (first + i * run.stride) * sizeof(Stored),
                  sizeof(Stored));
      out[i] = static_cast<T>(value - zeroPoint);
    }
  });
  return values;
}

template <typename T>
std::vector<T> ConstantView::read(InputAttr format) const {
  bool isUnsigned = format && format.getIsUnsigned();
  int32_t zeroPoint = format ? format.getZeroPoint() : 0;
  switch (data.getShapedType().getElementTypeBitWidth()) {
  case 8:
    return isUnsigned ? gather<uint8_t, T>(*this, zeroPoint)
                      : gather<int8_t, T>(*this, zeroPoint);
  case 16:
    return isUnsigned ? gather<uint16_t, T>(*this, zeroPoint)
                      : gather<int16_t, T>(*this, zeroPoint);
  case 32:
    return gather<int32_t, T>(*this, zeroPoint);
  default:
    return gather<int64_t, T>(*this, zeroPoint);
  }
}

template std::vector<int16_t> ConstantView::read(InputAttr) const;
template std::vector<int64_t> ConstantView::read(InputAttr) const;

std::vector<uint8_t> ConstantView::readBytes() const {
  int64_t width = data.getShapedType().getElementTypeBitWidth() / 8;
  SmallVector<IndexMap::Axis> axes;
  for (IndexMap::Axis axis : map.getAxes())
    axes.push_back({axis.size, axis.stride * width});
  axes.push_back({width, 1});
  return gather<uint8_t, uint8_t>({data, {map.getOffset() * width, axes}}, 0);
}

std::optional<int64_t> ConstantView::getSplat(bool isUnsigned) const {
  if (map.getMinIndex() != map.getMaxIndex())
    return std::nullopt;
  ConstantView first{data, IndexMap(map.getOffset(), {})};
  return first.read<int64_t>(InputAttr::get(data.getContext(), 0, isUnsigned))
      .front();
}
