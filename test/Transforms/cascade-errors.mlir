// RUN: ethosu-opt %s --split-input-file --verify-diagnostics --ethosu-attach-system --ethosu-cascade

!t = tensor<1x4x4x8xi8>
func.func @npu(%x: !t) -> tensor<128xi8> attributes {ethosu.npu} {
  %0 = ethosu.view %x : !t -> tensor<128xi8>
  // expected-error @+1 {{must be fitted to the target, by --ethosu-fit}}
  %1 = ethosu.identity %0 : (tensor<128xi8>) -> tensor<128xi8>
  return %1 : tensor<128xi8>
}
func.func @main(%x: !t) -> tensor<128xi8> {
  %0 = call @npu(%x) : (!t) -> tensor<128xi8>
  return %0 : tensor<128xi8>
}

// -----

!t = tensor<1x4x4x8xi8>
func.func @npu(%x: !t) -> !t attributes {ethosu.npu} {
  // expected-error @+1 {{is not an op that the NPU can run as it is}}
  %0 = tfl.abs %x : (!t) -> !t
  return %0 : !t
}
func.func @main(%x: !t) -> !t {
  %0 = call @npu(%x) : (!t) -> !t
  return %0 : !t
}

// -----

!t = tensor<1x4x4x8xi8>
func.func @npu(%x: !t) -> !t attributes {ethosu.npu} {
  %0 = ethosu.view %x at <0 + [4 by 8, 4 by 32, 8 by 1]> : !t -> !t
  // expected-error @+1 {{needs a copy, from --ethosu-resolve-movement}}
  %1 = ethosu.identity %0 : (!t) -> !t
  return %1 : !t
}
func.func @main(%x: !t) -> !t {
  %0 = call @npu(%x) : (!t) -> !t
  return %0 : !t
}

// -----

!t = tensor<1x4x4x8xi8>
func.func @npu(%x: !t) -> !t attributes {ethosu.npu} {
  %0 = ethosu.view %x at <0 + [4 by 8, 4 by 32, 8 by 1]> : !t -> !t
  // expected-error @+1 {{needs a copy, from --ethosu-resolve-movement}}
  return %0 : !t
}
func.func @main(%x: !t) -> !t {
  %0 = call @npu(%x) : (!t) -> !t
  return %0 : !t
}

// -----

!t = tensor<1x4x4x8xi8>
func.func @npu(%x: !t) -> !t attributes {ethosu.npu} {
  // expected-error @+1 {{needs copies, from --ethosu-resolve-movement}}
  %0 = ethosu.assemble %x at <0 + [128 by 1]> : (!t) -> !t
  return %0 : !t
}
func.func @main(%x: !t) -> !t {
  %0 = call @npu(%x) : (!t) -> !t
  return %0 : !t
}

// -----

!t = tensor<1x1x1x8xi8>
func.func @npu() -> !t attributes {ethosu.npu} {
  %c = ethosu.constant dense<1> : !t
  %0 = ethosu.identity %c : (!t) -> !t
  return %0 : !t
}
func.func @main() -> !t {
  %0 = call @npu() : () -> !t
  return %0 : !t
}
func.func @other() -> !t {
  // expected-error @+1 {{calls an NPU function that is called elsewhere}}
  %0 = call @npu() : () -> !t
  return %0 : !t
}

// -----

func.func @npu(%x: tensor<?xi8>) attributes {ethosu.npu} {
  return
}
func.func @main(%x: tensor<?xi8>) {
  // expected-error @+1 {{cannot pass 'tensor<?xi8>' to the NPU}}
  call @npu(%x) : (tensor<?xi8>) -> ()
  return
}
