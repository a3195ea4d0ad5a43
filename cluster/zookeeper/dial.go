package zookeeper

import (
	"net"
	"time"
)

const handshakeLimit = 5 * time.Second

// Dial is a zk.Dialer that gives up on a server which has not answered within 5 s.
// Connect with zk.WithDialer(zookeeper.Dial): a ZooKeeper that is starting can
// accept a connection and never answer, and zk by itself waits for that for nearly
// seven times the session timeout.
func Dial(network, address string, timeout time.Duration) (net.Conn, error) {
	conn, err := net.DialTimeout(network, address, timeout)
	if err != nil {
		return nil, err
	}
	return &watchedConn{conn, time.AfterFunc(handshakeLimit, func() { conn.Close() })}, nil
}

// A watchedConn is closed by its timer unless a read returns first.
type watchedConn struct {
	net.Conn
	timer *time.Timer
}

func (c *watchedConn) Read(p []byte) (int, error) {
	defer c.timer.Stop()
	return c.Conn.Read(p)
}
