// RUN: ethosu-opt %s --ethosu-attach-system --ethosu-outline --ethosu-cascade -o %t.plan
// RUN: ethosu-opt %t.plan --ethosu-generate-code -o %t.code
// RUN: FileCheck %s --implicit-check-not=' = ethosu.' < %t.code

// It is the back end's passes, in their order.
// RUN: ethosu-opt %t.plan --ethosu-to-npu --npu-encode-weights --npu-prefetch --npu-synchronize \
// RUN:   | diff - %t.code

// RUN: not ethosu-opt %s --ethosu-generate-code 2>&1 | FileCheck %s --check-prefix=NO-SYSTEM
// NO-SYSTEM: error: the module has no 'ethosu.system'

// RUN: not ethosu-opt %s --ethosu-attach-system --ethosu-outline --ethosu-generate-code 2>&1 \
// RUN:   | FileCheck %s --check-prefix=NO-PLAN
// NO-PLAN: error: a tensor has no buffer; --ethosu-cascade plans them

// CHECK-LABEL: @main(
// CHECK:         npu.invoke @main_npu0(%arg0)
// CHECK:         npu.program @main_npu0
// CHECK:         npu.kernel conv {{.*}} window [3, 3] pad [1, 1, 1, 1] {{.*}} weights [#npu.span<
// CHECK-SAME:      blockdep
// CHECK:         npu.regions
func.func @main(%x: tensor<1x8x8x16xi8>) -> tensor<1x8x8x16xi8> {
  %w = ethosu.constant dense<1> : tensor<16x3x3x16xi8>
  %0 = ethosu.conv2d %x, %w pad [1, 1, 1, 1]
      : (tensor<1x8x8x16xi8>, tensor<16x3x3x16xi8>) -> tensor<1x8x8x16xi8>
  return %0 : tensor<1x8x8x16xi8>
}
