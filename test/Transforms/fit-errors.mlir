// RUN: ethosu-opt %s --ethosu-fit --verify-diagnostics

// expected-error @below {{the module has no 'ethosu.system'}}
module {}
