// Package sqltest tests leases and counters together on clusters of SQL servers, and on
// imitations of the servers that cannot be installed.
package sqltest
