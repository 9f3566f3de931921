// RUN: ethosu-opt %s --allow-unregistered-dialect --ethosu-attach-system --ethosu-to-npu --split-input-file --verify-diagnostics

!t = tensor<16xi8>
#same = #ethosu.buffer<address = 0>
// A tensor is alive for as long as the regions of an op use it.
func.func @main(%x: !t {ethosu.buffer = #same}) {
  %c = "host.constant"() : () -> !t
  %0 = "host.compute"(%c) {ethosu.buffers = [#same]} : (!t) -> !t
  // expected-error @+1 {{bytes 0 to 15 of region 1 are overwritten while they are still needed}}
  "host.scope"() ({
    "host.print"(%x) : (!t) -> ()
  }) : () -> ()
  return
}

// -----

!t = tensor<1x1x1x16xi8>
func.func @main(%x: !t {ethosu.buffer = #ethosu.buffer<address = 0>}) -> !t {
  %0 = call @npu(%x) {ethosu.buffers = [#ethosu.buffer<address = 16>]} : (!t) -> !t
  return %0 : !t
}
func.func @npu(%x: !t {ethosu.buffer = #ethosu.buffer<address = 0>}) -> !t attributes {ethosu.npu} {
  // expected-error @+1 {{is in no cascade; --ethosu-cascade makes them}}
  %0 = ethosu.identity %x {ethosu.buffers = [#ethosu.buffer<address = 16>]} : (!t) -> !t
  return %0 : !t
}
