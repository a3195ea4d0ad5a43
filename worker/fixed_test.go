package worker

import (
	"net"
	"net/netip"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestFromEnv(t *testing.T) {
	_, err := FromEnv("IDKIT_TEST_UNSET", 1024)
	require.ErrorContains(t, err, "is not set")
	for value, want := range map[string]int{"0": 0, "010": 10, "1023": 1023} {
		t.Setenv("NODE", value)
		node, err := FromEnv("NODE", 1024)
		require.NoError(t, err)
		assert.Equal(t, want, node)
	}
	for _, value := range []string{"", "1024", "-1", "+1", " 1", "1.0", "0x1", "1_0", "one", "4294967297", "99999999999999999999"} {
		t.Setenv("NODE", value)
		_, err := FromEnv("NODE", 1024)
		assert.ErrorContains(t, err, "0 to 1023", "%q", value)
	}
}

func TestOrdinal(t *testing.T) {
	for host, want := range map[string]int{"web-0": 0, "my-app-2-31": 31, "web-3.web.prod-1.svc": 3} {
		node, err := ordinal(host, 32)
		require.NoError(t, err)
		assert.Equal(t, want, node)
	}
	for _, host := range []string{"", "web", "7", "-7", "web-", "web-32", "web-7d9f8b6c5-x2k4q", "web.prod-1"} {
		_, err := ordinal(host, 32)
		assert.Error(t, err, host)
	}
}

func TestHostNameThatIsAnAddressIsRefused(t *testing.T) {
	for _, host := range []string{
		"ip-10-0-1-23", "ip-10-0-2-23.eu-west-1.compute.internal", "10-0-1-23", "ip10-0-1-23", "ec2-54-1-2-3", "node-10.0.1.23",
	} {
		_, err := ordinal(host, 1024)
		assert.ErrorContains(t, err, "ends in an address", host)
	}
	for _, host := range []string{"app-v1-2-23", "app-v1-2-3-23", "build-2026-1-1-23", "web-23.10-0-1-2.pod"} {
		node, err := ordinal(host, 1024)
		require.NoError(t, err)
		assert.Equal(t, 23, node)
	}
}

func TestAddressGivesANodeOnlyInARangeThatFits(t *testing.T) {
	from := func(fleet string, nodes int, cidrs ...string) (int, error) {
		var addrs []net.Addr
		for _, cidr := range cidrs {
			ip, subnet, err := net.ParseCIDR(cidr)
			require.NoError(t, err)
			addrs = append(addrs, &net.IPNet{IP: ip, Mask: subnet.Mask})
		}
		prefix, _ := netip.ParsePrefix(fleet)
		return lowBits(addrs, prefix, nodes)
	}
	for cidr, want := range map[string]int{"10.9.4.23/24": 23, "10.9.5.23/24": 1<<8 | 23, "10.9.7.23/32": 3<<8 | 23} {
		node, err := from("10.9.4.0/22", 1024, "fd00::1/64", "172.17.0.1/16", cidr, "192.168.0.1/24")
		require.NoError(t, err)
		assert.Equal(t, want, node)
	}
	node, err := from("10.9.7.0/24", 1<<16, "10.9.7.5/24")
	require.NoError(t, err)
	assert.Equal(t, 7<<8|5, node, "a narrower range gives the same node, which is also sonyflake's")

	for fleet, want := range map[string]string{
		"10.9.0.0/21": "has 2048 addresses and the layout only 1024 nodes",
		"0.0.0.0/0":   "has 4294967296 addresses",
		"10.9.0.0/22": "no address in the fleet's range",
		"fd00::/120":  "want an IPv4 range",
		"":            "want an IPv4 range",
	} {
		_, err := from(fleet, 1024, "10.9.4.23/24")
		assert.ErrorContains(t, err, want)
	}
	_, err = from("10.0.0.0/24", 1000, "10.0.0.1/24")
	assert.ErrorContains(t, err, "power of two")
}
