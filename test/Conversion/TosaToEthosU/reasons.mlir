// RUN: ethosu-opt %s --ethosu-attach-system --tosa-to-ethosu=ignore-ops=CLZ --verify-diagnostics \
// RUN:   | FileCheck %s

// CHECK-LABEL: @float(
// CHECK-NEXT: tosa.abs %arg0 {ethosu.cpu_reason = "its input is float32;
func.func @float(%x: tensor<4xf32>) -> tensor<4xf32> {
  // expected-remark@+1 {{ABS stays on the CPU: its input is float32; quantise it to int8, int16 or int32}}
  %0 = tosa.abs %x : (tensor<4xf32>) -> tensor<4xf32>
  // expected-remark@+1 {{EXP stays on the CPU: it works on floats}}
  %1 = tosa.exp %0 : (tensor<4xf32>) -> tensor<4xf32>
  return %1 : tensor<4xf32>
}

func.func @dynamic(%x: tensor<?xi32>) -> tensor<?xi32> {
  // expected-remark@+1 {{it has the dynamic shape tensor<?xi32>; make every size static}}
  %0 = tosa.abs %x : (tensor<?xi32>) -> tensor<?xi32>
  return %0 : tensor<?xi32>
}

func.func @integers(%x: tensor<4xi32>) -> tensor<1xi32> {
  %amount = "tosa.const"() <{values = dense<32> : tensor<1xi32>}> : () -> tensor<1xi32>
  // expected-remark@+1 {{CLZ stays on the CPU: it is named in --ignore-ops}}
  %0 = tosa.clz %x : (tensor<4xi32>) -> tensor<4xi32>
  // expected-remark@+1 {{the NPU can only look it up}}
  %1 = tosa.bitwise_xor %0, %x : (tensor<4xi32>, tensor<4xi32>) -> tensor<4xi32>
  // expected-remark@+1 {{leaves undefined; keep it within 0..31}}
  %2 = tosa.logical_left_shift %1, %amount : (tensor<4xi32>, tensor<1xi32>) -> tensor<4xi32>
  // expected-remark@+1 {{the compiler has no lowering for it}}
  %3 = tosa.reduce_product %2 {axis = 0 : i32} : (tensor<4xi32>) -> tensor<1xi32>
  return %3 : tensor<1xi32>
}

func.func @indices(%x: tensor<1x4x2xi8>, %indices: tensor<1x4xi32>) -> tensor<1x1x2xi8> {
  %beyond = "tosa.const"() <{values = dense<4> : tensor<1x1xi32>}> : () -> tensor<1x1xi32>
  // expected-remark@+1 {{its indices are computed at run time, and the NPU's addresses are fixed; make them constants}}
  %0 = tosa.gather %x, %indices : (tensor<1x4x2xi8>, tensor<1x4xi32>) -> tensor<1x4x2xi8>
  // expected-remark@+1 {{it takes index 4 of 4}}
  %1 = tosa.gather %0, %beyond : (tensor<1x4x2xi8>, tensor<1x1xi32>) -> tensor<1x1x2xi8>
  return %1 : tensor<1x1x2xi8>
}

// CHECK-LABEL: @int48_result(
// CHECK-NOT: = ethosu
// CHECK: return
func.func @int48_result(%x: tensor<1x2x2x4xi16>) -> tensor<1x2x2x8xi48> {
  %w = "tosa.const"() <{values = dense<2> : tensor<8x1x1x4xi8>}> : () -> tensor<8x1x1x4xi8>
  %bias = "tosa.const"() <{values = dense<9> : tensor<8xi48>}> : () -> tensor<8xi48>
  %z8 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %z16 = "tosa.const"() <{values = dense<0> : tensor<1xi16>}> : () -> tensor<1xi16>
  // expected-remark@+1 {{the CPU needs its int48 result}}
  %sums = tosa.conv2d %x, %w, %bias, %z16, %z8 {acc_type = i48, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>}
      : (tensor<1x2x2x4xi16>, tensor<8x1x1x4xi8>, tensor<8xi48>, tensor<1xi16>, tensor<1xi8>) -> tensor<1x2x2x8xi48>
  return %sums : tensor<1x2x2x8xi48>
}

func.func @int48_argument(%x: tensor<4xi48>) -> tensor<4xi16> {
  %z16 = "tosa.const"() <{values = dense<0> : tensor<1xi16>}> : () -> tensor<1xi16>
  %z48 = "tosa.const"() <{values = dense<0> : tensor<1xi48>}> : () -> tensor<1xi48>
  %m = "tosa.const"() <{values = dense<20001> : tensor<1xi16>}> : () -> tensor<1xi16>
  %s = "tosa.const"() <{values = dense<22> : tensor<1xi8>}> : () -> tensor<1xi8>
  // expected-remark@+1 {{its int48 input comes from the CPU}}
  %0 = tosa.rescale %x, %m, %s, %z48, %z16
      {scale32 = false, rounding_mode = SINGLE_ROUND, per_channel = false, input_unsigned = false, output_unsigned = false}
      : (tensor<4xi48>, tensor<1xi16>, tensor<1xi8>, tensor<1xi48>, tensor<1xi16>) -> tensor<4xi16>
  return %0 : tensor<4xi16>
}

func.func @branch(%c: tensor<i1>, %x: tensor<4xi32>) -> tensor<4xi32> {
  // expected-remark@+1 {{COND_IF stays on the CPU: it is control flow}}
  %0 = tosa.cond_if %c : tensor<i1> -> tensor<4xi32> {
    %1 = tosa.abs %x : (tensor<4xi32>) -> tensor<4xi32>
    tosa.yield %1 : tensor<4xi32>
  } else {
    tosa.yield %x : tensor<4xi32>
  }
  return %0 : tensor<4xi32>
}
