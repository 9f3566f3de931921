// RUN: ethosu-opt %s --ethosu-attach-system -o %t

// RUN: ethosu-opt %t --ethosu-simplify --ethosu-fit --mlir-pass-statistics -o /dev/null 2>&1 \
// RUN:   | FileCheck %s --check-prefix=COUNT
// COUNT:      {{^}}ethosu-fit
// COUNT:        (S) 1 expand-compare
// COUNT:      {{^}}ethosu-simplify
// COUNT-NEXT:   (S) 2 merge-pads

// RUN: ethosu-opt %t --ethosu-simplify --ethosu-fit -debug-only=ethosu-simplify -o /dev/null 2>&1 \
// RUN:   | FileCheck %s --check-prefix=TRACE --implicit-check-not='[ethosu-'
// TRACE-COUNT-2: [ethosu-simplify] merge-pads: {{.*}}ethosu.pad

// RUN: ethosu-opt %t --ethosu-simplify --ethosu-fit -o /dev/null 2>&1 | count 0

// RUN: ethosu-opt %t --ethosu-simplify \
// RUN:   | FileCheck %s --check-prefix=ON --implicit-check-not=ethosu.pad
// ON: ethosu.pad %arg0 before [3]

// RUN: ethosu-opt %t --ethosu-simplify=disable-patterns=remove-copy,merge-pads \
// RUN:   | FileCheck %s --check-prefix=OFF
// OFF-COUNT-3: ethosu.pad {{.*}} before [1]

// RUN: not ethosu-opt %t --ethosu-simplify=disable-patterns=merge-pad 2>&1 \
// RUN:   | FileCheck %s --check-prefix=UNKNOWN
// UNKNOWN: error: --ethosu-simplify cannot switch off 'merge-pad'; the choices are {{.*}} merge-pads,

// RUN: not ethosu-opt %t --ethosu-fit=disable-patterns=expand-compare 2>&1 \
// RUN:   | FileCheck %s --check-prefix=REQUIRED
// REQUIRED:     error: --ethosu-fit cannot switch off 'expand-compare'
// REQUIRED-NOT: expand-

func.func @main(%a: tensor<4xi8>, %b: tensor<4xi8>) -> (tensor<7xi8>, tensor<4xi8>) {
  %0 = ethosu.pad %a before [1] value 5 : tensor<4xi8> -> tensor<5xi8>
  %1 = ethosu.pad %0 before [1] value 5 : tensor<5xi8> -> tensor<6xi8>
  %2 = ethosu.pad %1 before [1] value 5 : tensor<6xi8> -> tensor<7xi8>
  %3 = ethosu.compare gt %a, %b : (tensor<4xi8>, tensor<4xi8>) -> tensor<4xi8>
  return %2, %3 : tensor<7xi8>, tensor<4xi8>
}
