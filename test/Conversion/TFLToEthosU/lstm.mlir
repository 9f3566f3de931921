// RUN: ethosu-opt %s --tfl-to-ethosu | FileCheck %s

!x = !quant.uniform<i8:f32, 0.5:-3>
!w = !quant.uniform<i8:f32, 0.0078125>
!h = !quant.uniform<i8:f32, 0.0078125:1>
!c = !quant.uniform<i16:f32, 0.000244140625>
!forward = tensor<2x3x!w>
!back = tensor<2x2x!w>
!bias = tensor<2xi32>

// One convolution serves the inputs of all steps and gates. Each step has another for its state.
// CHECK-LABEL: @two_steps(
// CHECK:         ethosu.conv2d {{.*}} as <zero_point = -3>, {{.*}} bias [9]
// CHECK-SAME:      multiplier [1073741824] shift [26] {{.*}} -> tensor<1x1x2x8xi16>
// CHECK:         ethosu.conv2d {{.*}} as <zero_point = 1>, {{.*}} multiplier [1073741824] shift [32]
// CHECK:         activation = sigmoid> {{.*}} -> tensor<1x1x1x6xi16>
// CHECK:         activation = tanh> {{.*}} -> tensor<1x1x1x2xi16>
// CHECK:         ethosu.binary_elementwise add {{.*}} output <min = -8192, max = 8192>
// CHECK:         ethosu.conv2d {{.*}} as <zero_point = 1>,
// CHECK-NOT:     ethosu.conv2d
// CHECK:         ethosu.store_state {{.*}} : tensor<1x2xi8>
// CHECK:         ethosu.store_state {{.*}} : tensor<1x2xi16>
func.func @two_steps(%x: tensor<1x2x3x!x>) -> tensor<1x2x2x!h> {
  %w = tfl.pseudo_const dense<1> : tensor<2x3xi8> as !w
  %r = tfl.pseudo_const dense<2> : tensor<2x2xi8> as !w
  %b = tfl.pseudo_const dense<9> : tensor<2xi32>
  %no = tfl.no_value
  %h = tfl.placeholder {tfl.tensor = #tfl.tensor<is_variable = true>} : tensor<1x2x!h>
  %c = tfl.placeholder {tfl.tensor = #tfl.tensor<is_variable = true>} : tensor<1x2x!c>
  %y = tfl.unidirectional_sequence_lstm %x, %w, %w, %w, %w, %r, %r, %r, %r, %no, %no, %no,
      %b, %b, %b, %b, %no, %no, %h, %c, %no, %no, %no, %no
      {fused_activation_function = "TANH", cell_clip = 2.0}
      : (tensor<1x2x3x!x>, !forward, !forward, !forward, !forward, !back, !back, !back, !back,
         none, none, none, !bias, !bias, !bias, !bias, none, none, tensor<1x2x!h>, tensor<1x2x!c>,
         none, none, none, none) -> tensor<1x2x2x!h>
  return %y : tensor<1x2x2x!h>
}
