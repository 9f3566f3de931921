// RUN: ethosu-translate --export-tflite %s | ethosu-translate --import-tflite | FileCheck %s

func.func @main() {
  // A scale becomes the nearest float32, which may be denormal.
  // CHECK: tensor<!quant.uniform<u8:f32, 0.10000000149011612:200>>
  %0 = tfl.placeholder : tensor<!quant.uniform<u8:f32, 0.1:200>>
  // CHECK-NEXT: tensor<!quant.uniform<i16:f32, 3.6013370533147799E-43>>
  %1 = tfl.placeholder : tensor<!quant.uniform<i16:f32, 3.6e-43>>

  // A bias with the axis of its filter is still a per-axis type.
  // CHECK-NEXT: quantization = {quantized_dimension = 3 : i32}>} : tensor<2x!quant.uniform<i32:f32:0, {5.000000e-01,2.500000e-01}>>
  %2 = tfl.placeholder {tfl.tensor = #tfl.tensor<quantization = {
    scale = array<f32: 0.5, 0.25>, zero_point = array<i64: 0, 0>, quantized_dimension = 3}>} : tensor<2xi32>

  // What a type cannot say stays beside it.
  // CHECK-NEXT: {scale = array<f32: 0.000000e+00>, zero_point = array<i64: 1>}>} : tensor<i8>
  %3 = tfl.placeholder {tfl.tensor = #tfl.tensor<quantization = {
    scale = array<f32: 0.0>, zero_point = array<i64: 1>}>} : tensor<i8>
  // CHECK-NEXT: {scale = array<f32: 5.000000e-01>, zero_point = array<i64: 0>}>} : tensor<i64>
  %4 = tfl.placeholder {tfl.tensor = #tfl.tensor<quantization = {
    scale = array<f32: 0.5>, zero_point = array<i64: 0>}>} : tensor<i64>
  // CHECK-NEXT: zero_point = array<i64: 0, 0>}>} : tensor<3xi8>
  %5 = tfl.placeholder : tensor<3x!quant.uniform<i8:f32:0, {0.5, 0.25}>>
  return
}
