// RUN: ethosu-translate --export-tflite %s | ethosu-translate --import-tflite | FileCheck %s

func.func @main() {
  // CHECK: dense_resource<[[SPLAT:.+]]> : tensor<3xi16>
  %0 = tfl.pseudo_const dense<-2> : tensor<3xi16>
  // CHECK-NEXT: dense_resource<[[BOOL:.+]]> : tensor<3xi1>
  %1 = tfl.pseudo_const dense<[true, false, true]> : tensor<3xi1>
  // CHECK-NEXT: dense_resource<[[PACKED:.+]]> : tensor<3xi4> as !quant.uniform<i4:f32, 5.000000e-01>
  %2 = tfl.pseudo_const dense<[1, -2, 3]> : tensor<3xi4> as !quant.uniform<i4:f32, 0.5>
  // CHECK-NEXT: dense_resource<[[SHARED:.+]]> : tensor<2xi8>
  // CHECK-NEXT: dense_resource<[[SHARED]]> : tensor<i16>
  %3 = tfl.pseudo_const dense_resource<shared> : tensor<2xi8>
  %4 = tfl.pseudo_const dense_resource<shared> : tensor<i16>
  return
}

// The first four bytes of a resource are its alignment.
// CHECK-DAG: [[SPLAT]]: "0x01000000FEFFFEFFFEFF"
// CHECK-DAG: [[BOOL]]: "0x01000000010001"
// CHECK-DAG: [[PACKED]]: "0x01000000E103"
// CHECK-DAG: [[SHARED]]: "0x01000000ABCD"
{-# dialect_resources: {builtin: {shared: "0x10000000ABCD"}} #-}
