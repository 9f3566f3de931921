//===- TFLiteTest.cpp - The C++ interface of the tfl dialect --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Dialect/TFL/TFLOps.h"
#include "Dialect/TFL/Tensors.h"
#include "Target/TFLite/Translation.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/Verifier.h"
#include "mlir/Parser/Parser.h"
#include <gmock/gmock.h>

using namespace mlir;
using namespace ethosu;
using namespace ethosu::tfl;
using testing::ElementsAre;
using testing::IsEmpty;
using testing::Optional;

static std::string exportToString(ModuleOp module) {
  std::string bytes;
  llvm::raw_string_ostream os(bytes);
  EXPECT_TRUE(succeeded(exportTFLite(module, os)));
  return bytes;
}

namespace {
struct TFLiteTest : testing::Test {
  TFLiteTest() { context.loadDialect<TFLDialect, func::FuncDialect>(); }

  /// Parses the body of a function of `%x`, and returns its first op.
  Operation *parseBody(StringRef body) {
    module = parseSourceString<ModuleOp>(
        ("func.func @main(%x: tensor<4xi8>) {" + body + " return }").str(),
        &context);
    return &module->lookupSymbol<func::FuncOp>("main").front().front();
  }

  Value parseValue(StringRef op) {
    return parseBody(("%0 = " + op).str())->getResult(0);
  }

  MLIRContext context{MLIRContext::Threading::DISABLED};
  OwningOpRef<ModuleOp> module;
};
} // namespace

TEST_F(TFLiteTest, IntegersFollowTheirStorageType) {
  auto getIntegers = [&](const Twine &value) {
    return getConstantIntegers(parseValue(("tfl.pseudo_const " + value).str()));
  };
  EXPECT_THAT(getIntegers("dense<-7> : tensor<3xi16>"),
              Optional(ElementsAre(-7, -7, -7)));
  EXPECT_THAT(
      getIntegers(
          "dense<[200, 1]> : tensor<2xui8> as !quant.uniform<u8:f32, 0.5:9>"),
      Optional(ElementsAre(200, 1)));
  EXPECT_THAT(getIntegers("dense<[-8, 7, -1]> : tensor<3xi4>"),
              Optional(ElementsAre(-8, 7, -1)));
  EXPECT_THAT(getIntegers("dense<[true, false]> : tensor<2xi1>"),
              Optional(ElementsAre(1, 0)));
  EXPECT_THAT(getIntegers("dense<-5000000000> : tensor<i64>"),
              Optional(ElementsAre(-5000000000)));
  EXPECT_FALSE(getIntegers("dense<1.0> : tensor<f32>"));
}

TEST_F(TFLiteTest, OnlyFixedDenseDataIsConstant) {
  auto getBytesOf = [&](StringRef op) {
    return getConstantBytes(parseValue(op));
  };
  EXPECT_THAT(getBytesOf("tfl.pseudo_const dense<258> : tensor<2xi16>"),
              Optional(ElementsAre(2, 1, 2, 1)));
  EXPECT_THAT(getBytesOf("tfl.placeholder : tensor<0xi32>"),
              Optional(IsEmpty()));
  EXPECT_FALSE(getBytesOf("tfl.placeholder : tensor<1xi32>"));
  EXPECT_FALSE(getBytesOf("tfl.no_value"));
  EXPECT_FALSE(
      getBytesOf("tfl.pseudo_const dense_resource<elided> : tensor<i8>"));
  EXPECT_FALSE(getBytesOf("tfl.pseudo_const dense<1> : tensor<i8> {tfl.tensor "
                          "= #tfl.tensor<is_variable = true>}"));
  EXPECT_FALSE(getBytesOf("tfl.pseudo_const dense<1> : tensor<i8> {tfl.tensor "
                          "= #tfl.tensor<fields = {sparsity = {}}>}"));
}

TEST_F(TFLiteTest, InfoAttachesToArgumentsAndToResultsOfAnyOp) {
  Operation *op = parseBody(
      "%0:2 = builtin.unrealized_conversion_cast %x : tensor<4xi8> to i8, i8");
  TensorInfoAttr info =
      TensorInfoAttr::get(&context, "name").withArenaOffset(0);
  for (Value value : {op->getOperand(0), Value(op->getResult(1))}) {
    setTensorInfo(value, info);
    EXPECT_EQ(getTensorInfo(value), info);
  }
  EXPECT_FALSE(getTensorInfo(op->getResult(0)).getName());
  EXPECT_TRUE(succeeded(verify(*module)));
}

TEST_F(TFLiteTest, OptionsKeepTheirSign) {
  auto op =
      cast<GatherOp>(parseBody("%0 = tfl.gather %x, %x {axis = -1} : "
                               "(tensor<4xi8>, tensor<4xi8>) -> tensor<4xi8>"));
  EXPECT_EQ(int64_t(op.getAxis()), -1);
  EXPECT_EQ(op.getBatchDims(), 0);
  EXPECT_EQ(getOperatorName(op), "GATHER");
}

TEST_F(TFLiteTest, BuiltOpsExportAsTheirTextDoes) {
  OpBuilder builder(parseBody(""));
  Location loc = builder.getUnknownLoc();
  auto type = RankedTensorType::get(2, builder.getIntegerType(8, false));
  Value payload =
      ConstOp::create(builder, loc, type, ArrayRef<uint8_t>{1, 255});
  Value weights = ConstOp::create(builder, loc, type, ArrayRef<uint8_t>{2, 3});
  Value scratch = PlaceholderOp::create(builder, loc, type);
  setTensorInfo(scratch,
                TensorInfoAttr::get(&context, "scratch").withArenaOffset(0));
  auto npu = OpaqueOp::create(builder, loc, type,
                              ValueRange{payload, weights, scratch, scratch},
                              "ethos-u", ArrayRef<int8_t>{1, 4, 1});
  AddOp::create(builder, loc, type, ValueRange{npu.getResult(0), weights});
  ASSERT_TRUE(succeeded(verify(*module)));
  EXPECT_EQ(getOperatorName(npu), "ethos-u");

  // Parsing into the same context renames every resource.
  std::string bytes = exportToString(*module), text;
  llvm::raw_string_ostream os(text);
  module->print(os);
  EXPECT_EQ(exportToString(*parseSourceString<ModuleOp>(text, &context)),
            bytes);
}

TEST_F(TFLiteTest, ConstantsPointIntoTheFileAndKeepItAlive) {
  parseValue("tfl.pseudo_const dense<[1, 2]> : tensor<2xi8>");
  std::shared_ptr<const llvm::MemoryBuffer> file =
      llvm::MemoryBuffer::getMemBufferCopy(exportToString(*module));
  module = importTFLite(file, &context);
  ASSERT_TRUE(module);
  EXPECT_GT(file.use_count(), 1);

  Value constant =
      module->lookupSymbol<func::FuncOp>("main").front().front().getResult(0);
  const uint8_t *data = getConstantBytes(constant)->data();
  EXPECT_GT(data, file->getBuffer().bytes_begin());
  EXPECT_LT(data, file->getBuffer().bytes_end());
}
