// Package leasetest holds the tests of package worker that need real servers and
// real processes. They run under the build tag "integration".
package leasetest
