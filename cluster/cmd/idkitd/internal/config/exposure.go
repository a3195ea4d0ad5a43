package config

import (
	"fmt"
	"net"
	"net/netip"
	"strconv"
	"strings"
)

func (c *Config) setListen(addr string) error {
	host, port, err := net.SplitHostPort(addr)
	if err == nil {
		_, err = strconv.ParseUint(port, 10, 16)
	}
	if err != nil {
		return fmt.Errorf("%s is not HOST:PORT, such as 127.0.0.1:8080", quote(addr))
	}
	if strings.EqualFold(host, "localhost") {
		host = "127.0.0.1" // whatever the resolver says
	}
	c.Listen = net.JoinHostPort(host, port)
	return nil
}

// IsLoopback reports whether only this host can reach the server. It looks up no
// name, since the answer could change before the bind.
func (c *Config) IsLoopback() bool {
	addr, err := netip.ParseAddrPort(c.Listen)
	return err == nil && addr.Addr().IsLoopback()
}

func (c *Config) checkExposure() error {
	if c.Init || c.IsLoopback() {
		return nil
	}
	var reasons []string
	if c.Store == "" && !c.OnlyReplica {
		reasons = append(reasons, "a second host on the embedded stores would issue the same IDs, so set --store, or --only-replica if there will be none")
	}
	if c.TokenFile == "" && !c.NoAuth {
		reasons = append(reasons, "anyone could take IDs, so set --token-file, or --no-auth to allow that")
	}
	if c.TokenFile != "" && c.TLSCert == "" && !c.PlainHTTP {
		reasons = append(reasons, "tokens would cross the network in clear, so set --tls-cert and --tls-key, or --plain-http if a proxy or a mesh encrypts them")
	}
	if reasons == nil {
		return nil
	}
	return fmt.Errorf("refusing to listen beyond loopback on %.80q: %s", c.Listen, strings.Join(reasons, "; and "))
}
