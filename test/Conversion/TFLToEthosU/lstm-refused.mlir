// An LSTM that the back end refuses keeps its state to itself.

// RUN: ethosu-opt %s --ethosu-attach-system --tfl-to-ethosu \
// RUN:   | FileCheck %s --implicit-check-not=ethosu.store_state

!x = !quant.uniform<i16:f32, 0.0009765625>
!w = !quant.uniform<i8:f32, 0.0078125>
!h = !quant.uniform<i16:f32, 0.000030517578125>
!c = !quant.uniform<i16:f32, 0.000244140625>
!forward = tensor<2x3x!w>
!back = tensor<2x2x!w>
!bias = tensor<2xi64>

// CHECK: tfl.unidirectional_sequence_lstm {{.*}}needs more than 40 bits
func.func @refused(%x: tensor<1x2x3x!x>) -> tensor<1x2x2x!h> {
  %w = tfl.pseudo_const dense<1> : tensor<2x3xi8> as !w
  %r = tfl.pseudo_const dense<2> : tensor<2x2xi8> as !w
  %b = tfl.pseudo_const dense<1099511627776> : tensor<2xi64>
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
