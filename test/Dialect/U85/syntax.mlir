// RUN: ethosu-opt %s | ethosu-opt | FileCheck %s
// RUN: ethosu-opt %s --mlir-print-op-generic | ethosu-opt | FileCheck %s
// RUN: ethosu-opt %s --emit-bytecode | ethosu-opt | FileCheck %s

#in = #u85.operand<<4x4x16 of i8, region = 1, bases = [0], strides = [64, 16, 1]>>
#out = #u85.operand<<4x4x16 of i8, region = 1, bases = [1024], strides = [64, 16, 1]>>
#link = #u85.operand<<4x4x16 of i8, region = 0, bases = [0], strides = [0, 0, 0]>, chained>
#scalar = #u85.operand<<1x1x1 of i8, region = 0, bases = [0], strides = [0, 0, 0]>, none>
#clamp = #u85.activation<min = -128, max = 127>
#block = #u85.block<4x4x16 in 2x2x8>

module attributes {ethosu.system = #ethosu.system<accelerator = "ethos-u85-256">} {
  // CHECK-LABEL: npu.program @chain
  npu.program @chain inputs [0] outputs [1024] {
    // CHECK-NEXT: u85.kernel conv ifm <<4x4x16 of i8, region = 1, bases = [0], strides = [64, 16, 1]>>
    // CHECK-SAME: ofm <<4x4x16 of i8, region = 0, bases = [0], strides = [0, 0, 0]>, chained>
    // CHECK-SAME: window [3, 3] pad [1, 1, 1, 1] traversal part_kernel_first
    // CHECK-SAME: weights [#npu.span<0, 160, 64>] scales <0, 0, 160> accumulators <bits = 32>
    // CHECK-SAME: activation <min = -128, max = 127> block <4x4x16 in 2x2x8> blockdep 2
    u85.kernel conv ifm #in ofm #link window [3, 3] pad [1, 1, 1, 1] traversal part_kernel_first
        weights [#npu.span<0, 160, 64>] scales <0, 0, 160> accumulators <bits = 32>
        activation #clamp block #block blockdep 2

    // CHECK-NEXT: u85.kernel add ifm <<{{.+}}>, chained> ifm2 <<1x1x1 of i8, {{.+}}>, none> scalar -3 ofm
    // CHECK-SAME: ifm_scale <multiplier = 1283262186, shift = 12, headroom = 20>
    // CHECK-SAME: ifm2_scale <multiplier = 524288, rounding = natural> scale <multiplier = 5, shift = 22>
    // CHECK-SAME: activation <min = -128, max = 127, table = int8, slot = 3>
    u85.kernel add ifm #link ifm2 #scalar scalar -3 ofm #out
        ifm_scale <multiplier = 1283262186, shift = 12, headroom = 20>
        ifm2_scale <multiplier = 524288, rounding = natural> scale <multiplier = 5, shift = 22>
        accumulators <bits = 32> activation <min = -128, max = 127, table = int8, slot = 3>
        block #block blockdep 2
  }

  // CHECK-LABEL: npu.program @orientations
  npu.program @orientations inputs [0] outputs [1024] {
    // CHECK-NEXT: u85.kernel sum_pool {{.+}}>> order [1, 0, 2] accumulators
    u85.kernel sum_pool ifm #in ofm #out order [1, 0, 2] accumulators <bits = 32>
        activation #clamp block <1x4x16 in 1x2x16> blockdep 0

    // CHECK-NEXT: u85.kernel max_pool {{.+}}>> reversed 1 accumulators
    u85.kernel max_pool ifm #in ofm #out reversed 1 accumulators <bits = 32>
        activation #clamp block <4x4x16 in 1x2x16> blockdep 0
  }

  // CHECK-LABEL: npu.program @wide_results
  npu.program @wide_results inputs [0] outputs [1024] {
    // CHECK-NEXT: u85.kernel matmul {{.+}} ofm <<1x3x5 of i64, {{.+}} accumulators <bits = 48> activation <>
    u85.kernel matmul ifm <<1x3x4 of i16, region = 1, bases = [0], strides = [24, 8, 2]>>
        ifm2 <<1x5x4 of i16, region = 1, bases = [32], strides = [40, 8, 2]>>
        ofm <<1x3x5 of i64, region = 1, bases = [1024], strides = [120, 40, 8]>>
        scale <rounding = natural> accumulators <bits = 48> activation <> block <1x4x8 in 1x4x8> blockdep 0

    // CHECK-NEXT: u85.kernel resize_bilinear {{.+}} sampling [3, 1, 0, 3, 1, 0] scale <shift = 16, rounding = natural>
    u85.kernel resize_bilinear ifm <<3x3x4 of i8, region = 1, bases = [0], strides = [12, 4, 1]>>
        ofm <<9x9x4 of i32, region = 1, bases = [1024], strides = [144, 16, 4]>>
        sampling [3, 1, 0, 3, 1, 0] scale <shift = 16, rounding = natural> accumulators <bits = 32>
        activation <> block <1x9x16 in 2x2x8> blockdep 0
  }

  // CHECK-LABEL: npu.program @indexed_copies
  npu.program @indexed_copies inputs [0] outputs [1024] {
    // CHECK-NEXT: u85.dma [2, 3, 5] from <region = 1, offset = 0, run_stride = 5, plane_stride = 40, indexed = true>
    // CHECK-SAME: to <region = 1, offset = 160, run_stride = 5, plane_stride = 15>
    // CHECK-SAME: at <region = 1, offset = 288, largest = 7, plane_gap = 4>
    u85.dma [2, 3, 5] from <region = 1, offset = 0, run_stride = 5, plane_stride = 40, indexed = true>
        to <region = 1, offset = 160, run_stride = 5, plane_stride = 15>
        at <region = 1, offset = 288, largest = 7, plane_gap = 4>

    // CHECK-NEXT: u85.dma [3, 5] from <region = 1, offset = 160, run_stride = 5>
    // CHECK-SAME: to <region = 1, offset = 1024, run_stride = 5, indexed = true> at <region = 1, offset = 288, largest = 7>
    u85.dma [3, 5] from <region = 1, offset = 160, run_stride = 5>
        to <region = 1, offset = 1024, run_stride = 5, indexed = true> at <region = 1, offset = 288, largest = 7>
  }
}
