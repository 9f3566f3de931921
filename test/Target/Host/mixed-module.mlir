// The NPU takes the TOSA of a module, wherever that is, and leaves the rest.
// RUN: ethosu-opt %s --ethosu-pipeline='input-shape=2x4' --npu-detach-programs | FileCheck %s --implicit-check-not tosa. --implicit-check-not @twice

// A stock mlir-opt needs only the plugin.
// RUN: %stock mlir-opt %s --load-dialect-plugin=%plugin --load-pass-plugin=%plugin \
// RUN:   --pass-pipeline='builtin.module(ethosu-pipeline{input-shape=2x4},npu-detach-programs)' \
// RUN:   | mlir-opt | FileCheck %s

// RUN: not ethosu-compile %s --input-shape 2,4 -o %t 2>&1 | FileCheck %s --check-prefix FILE
// FILE: a .tflite file cannot hold these operators{{.*}}linalg.generic{{.*}}scf.for{{.*}}--npu-detach-programs

// RUN: not ethosu-opt %s --ethosu-pipeline='input-shape=2x5' 2>&1 | FileCheck %s --check-prefix SHAPE
// SHAPE: input 0 is [-1, 4], where dimension 1 is not open

!open = tensor<?x4xi32>
!fixed = tensor<2x4xi32>
#each = affine_map<(i, j) -> (i, j)>

func.func private @twice(%x: !open) -> !open {
  %0 = tosa.add %x, %x : (!open, !open) -> !open
  return %0 : !open
}

// CHECK: func.func private @hosts_own
func.func private @hosts_own(%x: !fixed) -> !fixed {
  %0 = arith.muli %x, %x : !fixed
  return %0 : !fixed
}

// CHECK: func.func @main(%[[X:.*]]: tensor<2x4xi32>, %{{.*}}: index) -> tensor<2x4xi32>
// CHECK: call @ethosu.main_npu{{.}}(%[[X]])
// CHECK: call @hosts_own
// CHECK: linalg.generic
// CHECK: math.absi
// CHECK: scf.for
// CHECK: call @ethosu.main_npu
// CHECK: scf.yield
// CHECK: call @ethosu.main_npu
// CHECK: return
func.func @main(%x: !open, %count: index) -> tensor<*xi32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %offsets = arith.constant dense<[[1, 2, 3, 4]]> : tensor<1x4xi32>
  %doubled = call @twice(%x) : (!open) -> !open
  %moved = tosa.sub %doubled, %offsets : (!open, tensor<1x4xi32>) -> !open
  %known = tensor.cast %moved : !open to !fixed
  %squared = call @hosts_own(%known) : (!fixed) -> !fixed
  %empty = tensor.empty() : !fixed
  %sizes = linalg.generic {indexing_maps = [#each, #each], iterator_types = ["parallel", "parallel"]}
      ins(%squared : !fixed) outs(%empty : !fixed) {
  ^bb0(%in: i32, %out: i32):
    %size = math.absi %in : i32
    linalg.yield %size : i32
  } -> !fixed
  %sum = scf.for %i = %c0 to %count step %c1 iter_args(%partial = %sizes) -> !fixed {
    %next = tosa.add %partial, %sizes : (!fixed, !fixed) -> !fixed
    scf.yield %next : !fixed
  }
  %result = tosa.maximum %sum, %offsets : (!fixed, tensor<1x4xi32>) -> tensor<*xi32>
  return %result : tensor<*xi32>
}
