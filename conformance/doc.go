// Package conformance judges an ID library: its layout, order, overflow, clock
// handling, randomness and encodings.
//
// There are three ways in:
//
//   - [Run] and [Check] take a [Subject], which adapts a Go library.
//   - [CheckDriver] talks to a program in any language.
//   - [CheckStream] reads IDs that have already been made.
//
// [Fail] is for a broken MUST or one of the subject's own [Claims]. [Warn] is for
// a SHOULD or a hazard. What the subject does not supply is [Skip], never [Pass].
// A pass is evidence and not proof: the checks sample behaviour.
package conformance
