// RUN: ethosu-translate --export-tflite %s --split-input-file --verify-diagnostics

func.func @other_dialect() {
  // expected-error @+1 {{'func.call' is not an op of the tfl dialect}}
  func.call @other_dialect() : () -> ()
  return
}

// -----

func.func @unknown_operator() {
  // expected-error @+1 {{there is no builtin operator FROBNICATE}}
  tfl.opaque "FROBNICATE"() : () -> ()
  return
}

// -----

func.func @unknown_table() {
  // expected-error @+1 {{there is no options table "Absent"}}
  tfl.opaque "CUMSUM"() {tfl.options = "Absent"} : () -> ()
  return
}

// -----

func.func @unnamed_table() {
  // expected-error @+1 {{'tfl.options' must name the table}}
  tfl.opaque "CUMSUM"() {options = {reverse = true}} : () -> ()
  return
}

// -----

func.func @unknown_subgraph() {
  // expected-error @+1 {{there is no function @absent}}
  tfl.opaque "CALL"() {options = {subgraph = @absent}, tfl.options = "CallOptions"} : () -> ()
  return
}

// -----

func.func @elided_data() {
  // expected-error @+1 {{is missing}}
  %0 = tfl.pseudo_const dense_resource<elided> : tensor<i8>
  return
}

// -----

func.func @unknown_element_type() {
  // expected-error @+1 {{TFLite has no type like 'tensor<i7>'}}
  %0 = tfl.placeholder : tensor<i7>
  return
}

// -----

// expected-error @+1 {{TFLite has no type like 'tensor<?xi8>'}}
func.func @dynamic(%x: tensor<?xi8>) {
  return
}

// -----

// expected-error @+1 {{@declaration must have exactly one block}}
func.func private @declaration()

// -----

// expected-error @+1 {{the module has no function}}
module {}

// -----

// expected-error @+1 {{CumsumOptions cannot have backwards = true}}
module {
  func.func @unknown_option() {
    tfl.opaque "CUMSUM"() {options = {backwards = true}, tfl.options = "CumsumOptions"} : () -> ()
    return
  }
}

// -----

// expected-error @+1 {{does not identify a tensor}}
module attributes {tfl.signatures = [#tfl.signature<"key" = @main inputs <"x" = 0>>]} {
  func.func @main() {
    return
  }
}
