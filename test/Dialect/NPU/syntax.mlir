// RUN: ethosu-opt %s | ethosu-opt | FileCheck %s
// RUN: ethosu-opt %s --mlir-print-op-generic | ethosu-opt | FileCheck %s
// RUN: ethosu-opt %s --emit-bytecode | ethosu-opt | FileCheck %s

// CHECK: #[[WEIGHTS:.+]] = #npu.weights<shape = [1, 2, 1, 1], map = <1 + [2 by -1]>, input = <zero_point = 3>,
// CHECK-SAME: depthwise = true, dilation = [2, 1], ifm_bytes = 1, block_depth = 1, traversal = depth_first,
// CHECK-SAME: channels = [-5, 7, 9], data = dense<[4, 6]> : tensor<2xi8>>
#filter = #npu.weights<shape = [1, 2, 1, 1], map = <1 + [2 by -1]>, input = <zero_point = 3>, depthwise = true,
    dilation = [2, 1], ifm_bytes = 1, block_depth = 1, traversal = depth_first, channels = [-5, 7, 9],
    data = dense<[4, 6]> : tensor<2xi8>>
#in = #npu.feature_map<4x4x16 of i8, region = 1, bases = [0], strides = [64, 16, 1]>
#out = #npu.feature_map<4x4x16 of i8, region = 1, bases = [256], strides = [64, 16, 1]>
#clamp = #npu.activation<min = -128, max = 127>
#block = #npu.block<4x4x16, input_end = 6, accumulator_start = 14>
#elementwise = #npu.block<4x4x16, input_end = 22, input2_start = 6, accumulator_start = 22>

module attributes {ethosu.system = #ethosu.system<accelerator = "ethos-u55-128">} {
  // CHECK: npu.regions arena 512 fast 0 constants dense<[1, 2]> : tensor<2xi8>
  npu.regions arena 512 fast 0 constants dense<[1, 2]> : tensor<2xi8>

  func.func @host(%x: tensor<256xi8>) {
    // CHECK: npu.invoke @windows(%arg0) : (tensor<256xi8>) -> (tensor<16xi8>, tensor<4xi16>)
    %0:2 = npu.invoke @windows(%x) : (tensor<256xi8>) -> (tensor<16xi8>, tensor<4xi16>)
    return
  }

  // CHECK-LABEL: npu.program @windows inputs [0] outputs [256, 272] {
  npu.program @windows inputs [0] outputs [256, 272] {
    // CHECK-NEXT: npu.kernel conv ifm <4x4x16 of i8, region = 1, bases = [0], strides = [64, 16, 1]>
    // CHECK-SAME: window [3, 3] pad [1, 1, 1, 1] traversal part_kernel_first
    // CHECK-SAME: weights [#npu.span<0, 160, 64>] scales [#npu.span<0, 0, 160>] rounding natural
    // CHECK-SAME: activation <min = -128, max = 127> block <4x4x16, input_end = 6, accumulator_start = 14> blockdep 2
    npu.kernel conv ifm #in ofm #out window [3, 3] pad [1, 1, 1, 1] traversal part_kernel_first
        weights [#npu.span<0, 160, 64>] scales [#npu.span<0, 0, 160>] rounding natural
        activation #clamp block #block blockdep 2

    // CHECK-NEXT: npu.kernel max_pool ifm <8x8x16 of ui8, zero_point = 9, region = 2, bases = [384, 0, 0, 0],
    // CHECK-SAME: layout = nhcwb16, strides = [128, 16, 128], tiles = [8, 5, 5]>
    // CHECK-SAME: window [2, 2] stride [2, 2] activation <min = -8, max = 7, function = table, slot = 3>
    npu.kernel max_pool
        ifm <8x8x16 of ui8, zero_point = 9, region = 2, bases = [384, 0, 0, 0], layout = nhcwb16,
             strides = [128, 16, 128], tiles = [8, 5, 5]>
        ofm #out window [2, 2] stride [2, 2] activation <min = -8, max = 7, function = table, slot = 3>
        block #block blockdep 0

    // CHECK-NEXT: npu.kernel average_pool {{.*}} upscale nearest scale <1, 0>
    npu.kernel average_pool ifm <2x2x16 of i8, region = 1, bases = [0], strides = [32, 16, 1]> ofm #out
        upscale nearest scale <1, 0> activation #clamp block #block blockdep 0
  }

  // CHECK-LABEL: npu.program @elementwise
  npu.program @elementwise inputs [] outputs [] {
    // CHECK-NEXT: npu.kernel add {{.*}} ifm2 <4x4x16 of i8, {{.*}} operands <scale_rhs 1073741824, 12>
    // CHECK-SAME: operand_rounding natural scale <5, 20>
    // CHECK-SAME: block <4x4x16, input_end = 22, input2_start = 6, accumulator_start = 22>
    npu.kernel add ifm #in ifm2 #out ofm #out operands <scale_rhs 1073741824, 12> operand_rounding natural
        scale <5, 20> activation #clamp block #elementwise blockdep 0
    // CHECK-NEXT: npu.kernel sub {{.*}} scalar -3 reversed ofm
    npu.kernel sub ifm #in ifm2 <1x1x1 of i8, region = 0, bases = [0], strides = [0, 0, 0]> scalar -3 reversed
        ofm #out scale <1, 0> activation #clamp block #elementwise blockdep 0
  }

  // CHECK-LABEL: npu.program @copies
  npu.program @copies inputs [] outputs [] {
    // CHECK-NEXT: npu.dma #npu.span<0, 16, 32> to #npu.span<1, 64, 32>
    npu.dma #npu.span<0, 16, 32> to #npu.span<1, 64, 32>
    // CHECK-NEXT: npu.dma #[[WEIGHTS]] to #npu.span<1, 512, 64>
    npu.dma #filter to #npu.span<1, 512, 64>
    // CHECK-NEXT: npu.dma_wait 0
    npu.dma_wait 0
    // CHECK-NEXT: npu.kernel depthwise {{.*}} dilation [2, 1] filter #[[WEIGHTS]] staged <1, 512, 64>
    npu.kernel depthwise ifm <3x1x1 of i8, region = 1, bases = [0], strides = [1, 1, 1]>
        ofm <1x1x1 of i8, region = 1, bases = [16], strides = [1, 1, 1]> window [2, 1] dilation [2, 1]
        filter #filter staged <1, 512, 64> activation #clamp block #block blockdep 0
    // CHECK-NEXT: npu.kernel_wait 1
    npu.kernel_wait 1
  }
}
