// RUN: split-file %s %t
// RUN: ethosu-opt %t/open.mlir --ethosu-infer-shapes=input-shape=1x4x4x2 | FileCheck %s
// CHECK: @main(%{{.*}}: tensor<1x4x4x2xi8>) -> tensor<1x2x2xi32>

// A shape that an operator cannot take is an error at that operator.
// RUN: not ethosu-compile %t/open.mlir --input-shape 4 -o %t/out 2>&1 | FileCheck %s --check-prefix RANK
// RANK: 'tosa.max_pool2d' op operand #0 must be 4-d
// RUN: not ethosu-compile %t/open.mlir --input-shape 1,5,5,2 -o %t/out 2>&1 | FileCheck %s --check-prefix ODD
// ODD: 'tosa.max_pool2d' op {{.*}}wholly divisible

// RUN: not ethosu-compile %t/variable.mlir -o %t/out.npz 2>&1 | FileCheck %s --check-prefix VALUE
// VALUE: 'tosa.variable' op needs an initial value of the type 'tensor<4xi8>'

//--- open.mlir
func.func @main(%x: tensor<*xi8>) -> tensor<*xi32> {
  %0 = tosa.max_pool2d %x {kernel = array<i64: 2, 2>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 2, 2>}
      : (tensor<*xi8>) -> tensor<*xi8>
  %1 = tosa.argmax %0 {axis = 3 : i32} : (tensor<*xi8>) -> tensor<*xi32>
  return %1 : tensor<*xi32>
}

//--- variable.mlir
"tosa.variable"() {sym_name = "v", var_shape = dense<4> : tensor<1xindex>, type = i8, initial_value = 3 : i8} : () -> ()
func.func @main() -> tensor<4xi8> {
  %0 = tosa.variable_read @v : tensor<4xi8>
  return %0 : tensor<4xi8>
}
