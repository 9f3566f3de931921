// RUN: ethosu-opt %s --split-input-file --verify-diagnostics

// expected-error @+1 {{a rolling buffer cannot have -1 rows}}
#bad = #ethosu.buffer<address = 0, rows = -1>

// -----

// expected-error @+1 {{'channels' must be positive, and needs 'rows'}}
#bad = #ethosu.buffer<address = 0, channels = 16>

// -----

// expected-error @+1 {{weights need one address, or more if streamed}}
#bad = #ethosu.staging<addresses = [0, 16], bytes = 16>

// -----

// expected-error @+1 {{a staging buffer cannot have 0 bytes}}
#bad = #ethosu.staging<addresses = [0], bytes = 0>

// -----

// expected-error @+2 {{expected a positive height, width and depth}}
// expected-error @+1 {{failed to parse}}
#bad = #ethosu.schedule<stripe = 1x0x4, block = 1x2x8>

// -----

// expected-error @+1 {{the size of an axis must be positive}}
#bad = #ethosu.map<0 + [0 by 1]>

// -----

// The result of an op that never runs has no place.
#nowhere = #ethosu.buffer<region = 0, address = 0>
