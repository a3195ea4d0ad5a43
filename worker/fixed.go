package worker

import (
	"encoding/binary"
	"errors"
	"fmt"
	"net"
	"os"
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
func FromHostname(nodes int) (int, error) {
	host, err := os.Hostname()
	if err != nil {
		return 0, fmt.Errorf("worker: %w", err)
	}
	return ordinal(host, nodes)
}

func ordinal(host string, nodes int) (int, error) {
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

// FromPrivateIP returns the low bits of the first private IPv4 address on an
// interface that is up. nodes must be a power of two. It is an error if those
// bits do not hold the address's place in its subnet, since a neighbour could then
// get the same node. Hosts in different subnets still can.
func FromPrivateIP(nodes int) (int, error) {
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
	return lowBits(all, nodes)
}

func lowBits(addrs []net.Addr, nodes int) (int, error) {
	if nodes < 1 || nodes&(nodes-1) != 0 {
		return 0, fmt.Errorf("worker: %d nodes are not a power of two", nodes)
	}
	for _, addr := range addrs {
		subnet, ok := addr.(*net.IPNet)
		if !ok || subnet.IP.To4() == nil || !subnet.IP.IsPrivate() {
			continue
		}
		ip := int64(binary.BigEndian.Uint32(subnet.IP.To4()))
		ones, bits := subnet.Mask.Size()
		if place := ip & (1<<(bits-ones) - 1); place >= int64(nodes) {
			return 0, fmt.Errorf("worker: %v is address %d of its subnet, which does not fit the layout's %d nodes", subnet, place, nodes)
		}
		return int(ip & int64(nodes-1)), nil
	}
	return 0, errors.New("worker: this host has no private IPv4 address")
}
