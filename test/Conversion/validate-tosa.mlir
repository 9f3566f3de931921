// RUN: ethosu-opt %s --split-input-file --verify-diagnostics --tosa-to-ethosu -o /dev/null

func.func @result_shape(%x: tensor<3xi8>) -> tensor<9xi8> {
  %times = tosa.const_shape {values = dense<2> : tensor<1xindex>} : () -> !tosa.shape<1>
  // expected-error @+1 {{but its operands give the shape [6]}}
  %0 = tosa.tile %x, %times : (tensor<3xi8>, !tosa.shape<1>) -> tensor<9xi8>
  return %0 : tensor<9xi8>
}

// -----

// Upstream's check, which it makes of a copy with plain types.
!q = tensor<4x!quant.uniform<i8:f32, 0.5>>
func.func @table_size(%x: !q) -> !q {
  %table = "tosa.const"() {values = dense<1> : tensor<100xi8>} : () -> tensor<100xi8>
  // expected-error @+1 {{requires table size of 256, got 100}}
  %0 = tosa.table %x, %table : (!q, tensor<100xi8>) -> !q
  return %0 : !q
}
