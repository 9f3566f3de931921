// RUN: ethosu-opt %s --tfl-to-ethosu | FileCheck %s

!q = !quant.uniform<i8:f32, 0.5:3>
!t = tensor<4x!q>
!handle = tensor<!tfl.resource>

// The variable tensor's zero point is the value to which it is reset. A read
// after the assignment takes the new value, and not the tensor.

// CHECK-LABEL: func.func @main
// CHECK-NOT: tfl.call_once
// CHECK: tfl.placeholder {{.*}}name = "history", is_variable = true{{.*}}5.000000e-01:-7>>
// CHECK: %[[OLD:.+]] = ethosu.load_state %[[STATE:.+]] :
// CHECK: ethosu.store_state %[[NEW:.+]] into %[[STATE]]
// CHECK: max %[[OLD]], %[[NEW]]
// CHECK-NOT: func.func
func.func @main(%x: !t) -> !t {
  tfl.call_once {init_subgraph = @start} : () -> ()
  %handle = tfl.var_handle {shared_name = "history"} : () -> !handle
  %old = tfl.read_variable %handle : (!handle) -> !t
  tfl.assign_variable %handle, %x : (!handle, !t) -> ()
  %new = tfl.read_variable %handle : (!handle) -> !t
  %larger = tfl.maximum %old, %new : (!t, !t) -> !t
  return %larger : !t
}

func.func @start() {
  %handle = tfl.var_handle {shared_name = "history"} : () -> !handle
  %first = tfl.pseudo_const dense<-7> : tensor<4xi8> as !q
  tfl.assign_variable %handle, %first : (!handle, !t) -> ()
  return
}
