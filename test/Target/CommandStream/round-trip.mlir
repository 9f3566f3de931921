// RUN: ethosu-translate --emit-command-stream %s -o %t
// RUN: od -An -tx4 -v -w4 %t | FileCheck %s --check-prefix=WORDS
// RUN: ethosu-translate --import-command-stream --accelerator-config=ethos-u55-128 %t -o %t.mlir
// RUN: FileCheck %s < %t.mlir
// RUN: ethosu-translate --emit-command-stream %t.mlir | cmp - %t

// DEFINE: %{refuse} = not ethosu-translate --import-command-stream
// RUN: head -c 6 %t | %{refuse} 2>&1 | FileCheck %s --check-prefix=PARTIAL
// PARTIAL: error: {{[0-9]+}} bytes end in the middle of a 32-bit word
// RUN: head -c 8 %t | %{refuse} 2>&1 | FileCheck %s --check-prefix=NO-STOP
// NO-STOP: error: {{.*}}STOP
// RUN: %{refuse} --accelerator-config=ethos-u1 %t 2>&1 | FileCheck %s --check-prefix=UNKNOWN
// UNKNOWN: error: {{.*}}ethos-u1
// RUN: echo 'module {}' | not ethosu-translate --emit-command-stream 2>&1 | FileCheck %s --check-prefix=EMPTY
// EMPTY: error: the module has no 'npu.program'

#in = #npu.feature_map<4x4x16 of i8, zero_point = -3, region = 1, bases = [128, 0, 0, 0], strides = [64, 16, 1], tiles = [4, 2, 2]>
#out = #npu.feature_map<4x4x16 of i8, region = 1, bases = [256], strides = [64, 16, 1]>
#clamp = #npu.activation<min = -7, max = 100>
#block = #npu.block<4x4x16, input_end = 6, accumulator_start = 14>

// CHECK: accelerator = "ethos-u55-128"
module attributes {ethosu.system = #ethosu.system<accelerator = "ethos-u55-128">} {
  // CHECK-NEXT: npu.program @main
  npu.program @p inputs [] outputs [] {
    // CHECK-NEXT: npu.dma #npu.span<0, 0, 224> to #npu.span<1, 512, 224>
    // CHECK-NEXT: npu.dma_wait 0
    // WORDS: 00000011
    npu.dma #npu.span<0, 0, 224> to #npu.span<1, 512, 224>
    npu.dma_wait 0

    // CHECK-NEXT: conv ifm <4x4x16 of i8, zero_point = -3, region = 1, bases = [128, 0, 0, 0], {{.*}} tiles = [4, 2, 2]>
    // CHECK-SAME: window [3, 3] pad [1, 1, 1, 1] weights [#npu.span<1, 672, 64>] scales [#npu.span<1, 512, 160>]
    // CHECK-SAME: activation <min = -7, max = 100> block <4x4x16, input_end = 6, accumulator_start = 14> blockdep 2
    // WORDS-NEXT: 00000002
    npu.kernel conv ifm #in ofm #out window [3, 3] pad [1, 1, 1, 1] weights [#npu.span<1, 672, 64>]
        scales [#npu.span<1, 512, 160>] activation #clamp block #block blockdep 2

    // No register changes, so none is written.
    // CHECK-NEXT: npu.kernel_wait 1
    // CHECK-NEXT: conv
    // WORDS-NEXT: 00010012
    // WORDS-NEXT: 00000002
    // WORDS-NEXT: ffff0000
    npu.kernel_wait 1
    npu.kernel conv ifm #in ofm #out window [3, 3] pad [1, 1, 1, 1] weights [#npu.span<1, 672, 64>]
        scales [#npu.span<1, 512, 160>] activation #clamp block #block blockdep 2
  }
}
