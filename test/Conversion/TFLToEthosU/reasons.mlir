// RUN: ethosu-opt %s --ethosu-attach-system --tfl-to-ethosu='remarks ignore-ops=TANH,COS' \
// RUN:   --verify-diagnostics \
// RUN:   | FileCheck %s --implicit-check-not='= ethosu.{{[a-z_0-9]+ }}' --implicit-check-not=quant.scast

!q = !quant.uniform<i8:f32, 0.5>
!wide = !quant.uniform<i16:f32, 0.5>

// CHECK-LABEL: @ignored(
// CHECK-NEXT:    tfl.tanh {{.+}}ethosu.cpu_reason = "it is named in --ignore-ops; remove it from that list"
func.func @ignored(%x: tensor<4x!q>) -> tensor<4x!q> {
  // expected-remark @below {{TANH stays on the CPU: it is named in --ignore-ops}}
  %0 = tfl.tanh %x : (tensor<4x!q>) -> tensor<4x!q>
  // expected-remark @below {{DEQUANTIZE stays on the CPU: the CPU does it sooner than it calls the NPU}}
  %1 = tfl.dequantize %0 : (tensor<4x!q>) -> tensor<4xf32>
  // expected-remark @below {{COS stays on the CPU: it is named in --ignore-ops}}
  %2 = tfl.cos %1 : (tensor<4xf32>) -> tensor<4xf32>
  // expected-remark @below {{its input is float32; quantise what comes before it}}
  %3 = tfl.quantize %2 : (tensor<4xf32>) -> tensor<4x!q>
  return %3 : tensor<4x!q>
}

func.func @types(%f: tensor<4xf32>, %w: tensor<4x!wide>, %q: tensor<4x!q>)
    -> (tensor<4xf32>, tensor<4x!wide>, tensor<4x!q>, tensor<4x!q>) {
  // expected-remark @below {{its input is float32; quantise it to int8, uint8 or int16}}
  %0 = tfl.relu %f : (tensor<4xf32>) -> tensor<4xf32>
  // expected-remark @below {{quantise its input to 8 bits, or accept an error of up to}}
  %1 = tfl.sqrt %w : (tensor<4x!wide>) -> tensor<4x!wide>
  // expected-remark @below {{its second input is int16; make it int8}}
  %2 = tfl.add %q, %w : (tensor<4x!q>, tensor<4x!wide>) -> tensor<4x!q>
  // expected-remark @below {{Smooth stays on the CPU: the compiler has no lowering for it}}
  %3 = tfl.opaque custom "Smooth"(%q) : (tensor<4x!q>) -> tensor<4x!q>
  return %0, %1, %2, %3 : tensor<4xf32>, tensor<4x!wide>, tensor<4x!q>, tensor<4x!q>
}

!offset = !quant.uniform<i16:f32, 0.5:9>
!fine = !quant.uniform<i8:f32, 1.0e-9>
func.func @quantisation(%i: tensor<4xi8>, %o: tensor<4x!offset>, %q: tensor<4x!q>)
    -> (tensor<4xi8>, tensor<4x!offset>, tensor<4x!fine>, tensor<4x!fine>) {
  // expected-remark @below {{its input has no positive, finite scale; quantise it}}
  %0 = tfl.relu %i : (tensor<4xi8>) -> tensor<4xi8>
  // expected-remark @below {{its int16 input has the zero point 9; quantise it symmetrically}}
  %1 = tfl.abs %o : (tensor<4x!offset>) -> tensor<4x!offset>
  // expected-remark @below {{it rescales by 5.00E+08, which can overflow 32 bits}}
  %2 = tfl.quantize %q : (tensor<4x!q>) -> tensor<4x!fine>
  // expected-remark @below {{unlike its result; put a QUANTIZE before it}}
  %3 = tfl.concatenation %q : (tensor<4x!q>) -> tensor<4x!fine>
  return %0, %1, %2, %3 : tensor<4xi8>, tensor<4x!offset>, tensor<4x!fine>, tensor<4x!fine>
}

func.func @sums(%x: tensor<1x600x!wide>)
    -> (tensor<1x1x!wide>, tensor<1x1x!wide>) {
  %w = tfl.pseudo_const dense<127> : tensor<1x600xi8> as !q
  %huge = tfl.pseudo_const dense<549755813888> : tensor<1xi64>
  %zero = tfl.pseudo_const dense<0> : tensor<1xi32>
  // expected-remark @below {{its bias 549755813888 needs more than 40 bits}}
  %0 = tfl.fully_connected %x, %w, %huge
      : (tensor<1x600x!wide>, tensor<1x600x!q>, tensor<1xi64>) -> tensor<1x1x!wide>
  // expected-remark @below {{can reach 2496921600, which overflows 32 bits; use int64 biases}}
  %1 = tfl.fully_connected %x, %w, %zero
      : (tensor<1x600x!wide>, tensor<1x600x!q>, tensor<1xi32>) -> tensor<1x1x!wide>
  return %0, %1 : tensor<1x1x!wide>, tensor<1x1x!wide>
}

func.func @shapes(%x: tensor<4x!q>, %empty: tensor<0x!q>, %indices: tensor<1xi32>)
    -> (tensor<5x!q>, tensor<0x!q>, tensor<1x!q>, tensor<1x!q>) {
  // expected-remark @below {{its result has the shape [5], not [4]; export the model again}}
  %0 = tfl.relu %x {tfl.stale_shape} : (tensor<4x!q>) -> tensor<5x!q>
  // expected-remark @below {{its result has no elements}}
  %1 = tfl.relu %empty : (tensor<0x!q>) -> tensor<0x!q>
  // expected-remark @below {{its indices are computed at run time}}
  %2 = tfl.gather %x, %indices : (tensor<4x!q>, tensor<1xi32>) -> tensor<1x!q>
  %four = tfl.pseudo_const dense<4> : tensor<1xi32>
  // expected-remark @below {{it takes index 4 of 4}}
  %3 = tfl.gather %x, %four : (tensor<4x!q>, tensor<1xi32>) -> tensor<1x!q>
  return %0, %1, %2, %3 : tensor<5x!q>, tensor<0x!q>, tensor<1x!q>, tensor<1x!q>
}

func.func @state(%x: tensor<4x!q>) -> (tensor<4x!q>, tensor<4x!q>) {
  %state = tfl.placeholder {tfl.tensor = #tfl.tensor<is_variable = true>} : tensor<4x!q>
  // expected-remark @below {{its second input is a variable tensor}}
  %0 = tfl.mul %x, %state : (tensor<4x!q>, tensor<4x!q>) -> tensor<4x!q>
  // expected-remark @below {{its fused activation is TANH, which the reference kernels ignore}}
  %1 = tfl.add %x, %x {fused_activation_function = "TANH"}
      : (tensor<4x!q>, tensor<4x!q>) -> tensor<4x!q>
  return %0, %1 : tensor<4x!q>, tensor<4x!q>
}
