// RUN: ethosu-opt %s --tfl-to-ethosu | FileCheck %s

!a = !quant.uniform<i8:f32, 0.5:-3>

// CHECK-LABEL: @split_is_a_view_for_each_part(
// CHECK-DAG:     ethosu.view %{{.+}} at <0 + [2 by 6, 3 by 1]>
// CHECK-DAG:     ethosu.view %{{.+}} at <3 + [2 by 6, 3 by 1]>
func.func @split_is_a_view_for_each_part(%x: tensor<2x6x!a>) -> (tensor<2x3x!a>, tensor<2x3x!a>) {
  %axis = tfl.pseudo_const dense<-1> : tensor<i32>
  %y:2 = tfl.split %axis, %x {num_splits = 2}
      : (tensor<i32>, tensor<2x6x!a>) -> (tensor<2x3x!a>, tensor<2x3x!a>)
  return %y#0, %y#1 : tensor<2x3x!a>, tensor<2x3x!a>
}

// CHECK-LABEL: @split_v_infers_one_size(
// CHECK-DAG:     ethosu.view %{{.+}} at <0 + [2 by 6, 2 by 1]>
// CHECK-DAG:     ethosu.view %{{.+}} at <2 + [2 by 6, 4 by 1]>
func.func @split_v_infers_one_size(%x: tensor<2x6x!a>) -> (tensor<2x2x!a>, tensor<2x4x!a>) {
  %sizes = tfl.pseudo_const dense<[2, -1]> : tensor<2xi32>
  %axis = tfl.pseudo_const dense<1> : tensor<i32>
  %y:2 = tfl.split_v %x, %sizes, %axis {num_splits = 2}
      : (tensor<2x6x!a>, tensor<2xi32>, tensor<i32>) -> (tensor<2x2x!a>, tensor<2x4x!a>)
  return %y#0, %y#1 : tensor<2x2x!a>, tensor<2x4x!a>
}

// CHECK-LABEL: @slice_of_size_minus_one_runs_to_the_end(
// CHECK:         ethosu.view %{{.+}} at <8 + [4 by 1]>
func.func @slice_of_size_minus_one_runs_to_the_end(%x: tensor<2x6x!a>) -> tensor<1x4x!a> {
  %begin = tfl.pseudo_const dense<[1, 2]> : tensor<2xi32>
  %size = tfl.pseudo_const dense<[1, -1]> : tensor<2xi32>
  %y = tfl.slice %x, %begin, %size
      : (tensor<2x6x!a>, tensor<2xi32>, tensor<2xi32>) -> tensor<1x4x!a>
  return %y : tensor<1x4x!a>
}

// CHECK-LABEL: @strided_slice_may_step_backwards(
// CHECK:         ethosu.view %{{.+}} at <5 + [3 by -2]>
func.func @strided_slice_may_step_backwards(%x: tensor<6x!a>) -> tensor<3x!a> {
  %zero = tfl.pseudo_const dense<0> : tensor<1xi32>
  %step = tfl.pseudo_const dense<-2> : tensor<1xi32>
  %y = tfl.strided_slice %x, %zero, %zero, %step {begin_mask = 1, end_mask = 1}
      : (tensor<6x!a>, tensor<1xi32>, tensor<1xi32>, tensor<1xi32>) -> tensor<3x!a>
  return %y : tensor<3x!a>
}
