package worker

import (
	"encoding/binary"
	"fmt"
	"net"
	"net/netip"
	"os"
	"regexp"
	"strconv"
	"strings"
)

// FromEnv returns the node that an environment variable holds in decimal. nodes
// is the layout's number of nodes. A missing value is an error, as is one that does
// not fit.
func FromEnv(name string, nodes int) (int, error) {
	value, ok := os.LookupEnv(name)
	if !ok {
		return 0, fmt.Errorf("worker: the variable %q is not set", name)
	}
	node, err := parseNode(value, nodes)
	if err != nil {
		return 0, fmt.Errorf("worker: the variable %q: %w", name, err)
	}
	return node, nil
}

// FromHostname returns the ordinal of a Kubernetes StatefulSet's pod, such as 3
// on the host "web-3". Two StatefulSets have the same ordinals.
//
// It refuses a name that holds an address, such as "ip-10-0-1-23", since hosts in
// other subnets end in the same number.
func FromHostname(nodes int) (int, error) {
	host, err := os.Hostname()
	if err != nil {
		return 0, fmt.Errorf("worker: %w", err)
	}
	return ordinal(host, nodes)
}

// addressInName matches a host name that holds an IPv4 address where an ordinal would be, such
// as "ip-10-0-1-23" or "web-10.0.1.23".
var addressInName = regexp.MustCompile(`^([^.]*-|ip)?\d{1,3}([-.]\d{1,3}){3}($|\.)`)

func ordinal(host string, nodes int) (int, error) {
	if addressInName.MatchString(host) {
		return 0, fmt.Errorf("worker: the host name %q ends in an address and not in an ordinal, so a host in another "+
			"subnet would get the same node; use NewLease, or FromPrivateIP with the range of all the hosts' addresses", host)
	}
	pod, _, _ := strings.Cut(host, ".")
	dash := strings.LastIndexByte(pod, '-')
	if dash < 1 {
		return 0, fmt.Errorf("worker: the host name %q does not end in an ordinal, as web-3 does", host)
	}
	node, err := parseNode(pod[dash+1:], nodes)
	if err != nil {
		return 0, fmt.Errorf("worker: the ordinal of the host name %q: %w", host, err)
	}
	return node, nil
}

func parseNode(text string, nodes int) (int, error) {
	node, err := strconv.ParseUint(text, 10, 63)
	if err != nil {
		return 0, fmt.Errorf("%.64q is not a node: want a number from 0 to %d", text, nodes-1)
	}
	return int(node), checkNode(int64(node), nodes)
}

// FromPrivateIP returns the low bits of this host's IPv4 address in fleet, which is the
// range that holds the address of every host, such as 10.0.4.0/22. nodes is the layout's
// number of nodes, and must be a power of two.
//
// It refuses a range with more addresses than there are nodes, and a host with no
// address in it. Two processes with the same address get the same node.
func FromPrivateIP(fleet netip.Prefix, nodes int) (int, error) {
	interfaces, err := net.Interfaces()
	if err != nil {
		return 0, fmt.Errorf("worker: %w", err)
	}
	var all []net.Addr
	for _, i := range interfaces {
		if i.Flags&net.FlagUp == 0 || i.Flags&net.FlagLoopback != 0 {
			continue
		}
		addrs, err := i.Addrs()
		if err != nil {
			return 0, fmt.Errorf("worker: %w", err)
		}
		all = append(all, addrs...)
	}
	return lowBits(all, fleet, nodes)
}

func lowBits(addrs []net.Addr, fleet netip.Prefix, nodes int) (int, error) {
	switch {
	case nodes < 1 || nodes&(nodes-1) != 0:
		return 0, fmt.Errorf("worker: %d nodes are not a power of two", nodes)
	case !fleet.IsValid() || !fleet.Addr().Is4():
		return 0, fmt.Errorf("worker: the fleet's range is %v, want an IPv4 range such as 10.0.4.0/22", fleet)
	}
	if size := int64(1) << (32 - fleet.Bits()); size > int64(nodes) {
		return 0, fmt.Errorf("worker: the range %v has %d addresses and the layout only %d nodes, so two hosts could "+
			"get the same node; use NewLease", fleet, size, nodes)
	}
	for _, addr := range addrs {
		subnet, ok := addr.(*net.IPNet)
		if !ok {
			continue
		}
		if ip, _ := netip.AddrFromSlice(subnet.IP.To4()); fleet.Contains(ip) {
			return int(binary.BigEndian.Uint32(ip.AsSlice()) & uint32(nodes-1)), nil
		}
	}
	return 0, fmt.Errorf("worker: this host has no address in the fleet's range %v", fleet)
}
