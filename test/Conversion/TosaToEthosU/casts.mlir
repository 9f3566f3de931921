// RUN: ethosu-opt %s --tosa-to-ethosu | FileCheck %s

// CHECK-LABEL: @cast_to_more_bits(
// CHECK-NEXT:    ethosu.identity %arg0 output <rounding = natural> : (tensor<4xi8>) -> tensor<4xi16>
func.func @cast_to_more_bits(%x: tensor<4xi8>) -> tensor<4xi16> {
  %y = tosa.cast %x : (tensor<4xi8>) -> tensor<4xi16>
  return %y : tensor<4xi16>
}

// CHECK-LABEL: @cast_to_fewer_bits_wraps(
// CHECK-NEXT:    ethosu.cast %arg0 : (tensor<4xi32>) -> tensor<4xi8>
func.func @cast_to_fewer_bits_wraps(%x: tensor<4xi32>) -> tensor<4xi8> {
  %y = tosa.cast %x : (tensor<4xi32>) -> tensor<4xi8>
  return %y : tensor<4xi8>
}

// CHECK-LABEL: @cast_to_bool_compares(
// CHECK-NEXT:    %[[ZERO:.+]] = ethosu.constant dense<0>
// CHECK-NEXT:    ethosu.compare ne %arg0, %[[ZERO]] :
func.func @cast_to_bool_compares(%x: tensor<4xi16>) -> tensor<4xi1> {
  %y = tosa.cast %x : (tensor<4xi16>) -> tensor<4xi1>
  return %y : tensor<4xi1>
}

// CHECK-LABEL: @rescale_that_rounds_twice(
// CHECK-NEXT:    ethosu.identity %arg0 as <zero_point = 200, is_unsigned = true>
// CHECK-SAME:      scale <1500000000, 33> output <zero_point = 7> :
func.func @rescale_that_rounds_twice(%x: tensor<4xi8>) -> tensor<4xi8> {
  %m = "tosa.const"() <{values = dense<1500000000> : tensor<1xi32>}> : () -> tensor<1xi32>
  %s = "tosa.const"() <{values = dense<33> : tensor<1xi8>}> : () -> tensor<1xi8>
  %in = "tosa.const"() <{values = dense<-56> : tensor<1xi8>}> : () -> tensor<1xi8>
  %out = "tosa.const"() <{values = dense<7> : tensor<1xi8>}> : () -> tensor<1xi8>
  %y = tosa.rescale %x, %m, %s, %in, %out
      {scale32 = true, rounding_mode = DOUBLE_ROUND, per_channel = false,
       input_unsigned = true, output_unsigned = false}
      : (tensor<4xi8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<4xi8>
  return %y : tensor<4xi8>
}

// CHECK-LABEL: @rescale_of_each_channel(
// CHECK-NEXT:    ethosu.rescale %arg0 multiplier [20001, 30001] shift [20, 21]
// CHECK-SAME:      output <zero_point = 7, rounding = natural> {ethosu.no_overflow} :
func.func @rescale_of_each_channel(%x: tensor<4x2xi32>) -> tensor<4x2xi8> {
  %m = "tosa.const"() <{values = dense<[20001, 30001]> : tensor<2xi16>}> : () -> tensor<2xi16>
  %s = "tosa.const"() <{values = dense<[20, 21]> : tensor<2xi8>}> : () -> tensor<2xi8>
  %in = "tosa.const"() <{values = dense<0> : tensor<1xi32>}> : () -> tensor<1xi32>
  %out = "tosa.const"() <{values = dense<7> : tensor<1xi8>}> : () -> tensor<1xi8>
  %y = tosa.rescale %x, %m, %s, %in, %out
      {scale32 = false, rounding_mode = SINGLE_ROUND, per_channel = true,
       input_unsigned = false, output_unsigned = false}
      : (tensor<4x2xi32>, tensor<2xi16>, tensor<2xi8>, tensor<1xi32>, tensor<1xi8>)
      -> tensor<4x2xi8>
  return %y : tensor<4x2xi8>
}
